#include "report/diagnostic_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/console.h"

namespace doppio {
namespace {

constexpr std::string_view kIndent = "    ";

// A long line is cut to the part around the place.
std::string excerpt(Span span, Colour colour) {
  constexpr std::size_t kBefore = 70;
  constexpr std::size_t kWidth = 140;
  const Position position = position_of(span);
  const std::string_view line = position.line_text;
  std::size_t begin = line.size() <= kWidth ? 0 : position.offset_in_line - std::min(position.offset_in_line, kBefore);
  std::size_t end = std::min(line.size(), begin + kWidth);
  while (begin > 0 && continues_character(line[begin])) --begin;
  while (end < line.size() && continues_character(line[end])) ++end;
  std::string source(begin > 0 ? "..." : "");
  std::string marks(source.size(), ' ');
  const std::size_t marked_end = position.offset_in_line + (span.end - span.begin);
  for (std::size_t i = begin; i < end; ++i) {
    const bool is_control = static_cast<unsigned char>(line[i]) < ' ' && line[i] != '\t';
    source += is_control ? '?' : line[i];
    if (continues_character(line[i])) continue;
    if (i < position.offset_in_line) {
      marks += line[i] == '\t' ? '\t' : ' ';
    } else if (i == position.offset_in_line || i < marked_end) {
      marks += i == position.offset_in_line ? '^' : '~';
    }
  }
  if (position.offset_in_line >= end) marks += '^';
  return fmt::format("{0}{1}{2}\n{0}{3}\n", kIndent, source, end < line.size() ? "..." : "", painted(marks, colour));
}

}  // namespace

std::string render(const Diagnostic& diagnostic, bool coloured) {
  const std::string_view severity = diagnostic.severity == Severity::Error     ? "error"
                                    : diagnostic.severity == Severity::Warning ? "warning"
                                                                               : "note";
  constexpr std::array kColours{Colour::Red, Colour::Yellow, Colour::Cyan};
  const Colour colour = coloured ? kColours[static_cast<std::size_t>(diagnostic.severity)] : Colour::Plain;
  std::string text = fmt::format("{}: {}: {}\n", diagnostic.span.file ? location_of(diagnostic.span) : "doppio",
                                 painted(severity, colour), diagnostic.message);
  if (diagnostic.span.file) text += excerpt(diagnostic.span, colour);
  return text + indented(diagnostic.hint);
}

std::string indented(std::string_view text) {
  std::string lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = std::min(rest.find('\n'), rest.size());
    lines += fmt::format("{}{}\n", kIndent, rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return lines;
}

}  // namespace doppio

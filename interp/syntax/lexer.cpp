#include "syntax/lexer.h"

#include <array>
#include <utility>

#include "support/diagnostic.h"

namespace doppio {
namespace {

enum class ByteClass : std::uint8_t { Word, Space, Punctuation };

constexpr std::array<ByteClass, 256> kClasses = [] {
  std::array<ByteClass, 256> classes{};
  for (const char byte : std::string_view(" \t\n\r\f\v")) classes[static_cast<unsigned char>(byte)] = ByteClass::Space;
  for (const char byte : std::string_view("()[]{},;"))
    classes[static_cast<unsigned char>(byte)] = ByteClass::Punctuation;
  return classes;
}();

ByteClass class_of(char byte) { return kClasses[static_cast<unsigned char>(byte)]; }

// `***( ... )` over several lines; 0 if there is none. CafeOBJ takes only the first line for a comment, so it counts
// only if its `)` is alone on a line, where CafeOBJ would refuse it.
std::size_t maude_comment_length(std::string_view text) {
  constexpr std::size_t kLongest = 16384;
  if (!text.starts_with("***(") && !text.starts_with("---(")) return 0;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < std::min(text.size(), kLongest); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] != ')' || --depth > 0) continue;
    const std::size_t next = text.find_first_not_of(" \t", at + 1);
    const bool is_alone = ends_line(text[text.find_last_not_of(" \t", at - 1)]) &&
                          (next == std::string_view::npos || ends_line(text[next]));
    return is_alone ? at + 1 : 0;
  }
  return 0;
}

}  // namespace

Lexer::Lexer(const SourceFile& file, LineSupplier more_lines, bool typed)
    : file_(file), more_lines_(std::move(more_lines)), typed_(typed) {}

Span Lexer::span(std::size_t begin, std::size_t end) const {
  return {&file_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

bool Lexer::has_byte(std::size_t offset) {
  while (offset >= file_.text.size()) {
    if (!more_lines_ || !more_lines_(!between_commands_)) return false;
  }
  return true;
}

void Lexer::skip_space() {
  const std::string& text = file_.text;
  while (has_byte(offset_)) {
    const char byte = text[offset_];
    if (class_of(byte) == ByteClass::Space) {
      at_line_start_ |= ends_line(byte);
      ++offset_;
    } else if (byte == '\xEF' && text.compare(offset_, 3, "\xEF\xBB\xBF") == 0) {
      offset_ += 3;
    } else if (byte == '#' && text.compare(offset_, 2, "#|") == 0) {
      const std::size_t begin = offset_;
      offset_ += 2;
      while (has_byte(offset_) && text.compare(offset_, 2, "|#") != 0) at_line_start_ |= ends_line(text[offset_++]);
      if (offset_ == text.size())
        throw Error(span(begin, begin + 2), "this comment is never closed", "end it with `|#`");
      offset_ += 2;
    } else if (const std::size_t length =
                   between_commands_ ? maude_comment_length(std::string_view(text).substr(offset_)) : 0) {
      offset_ += length;
    } else {
      return;
    }
  }
}

std::size_t Lexer::end_of_string(std::size_t begin) {
  for (std::size_t end = begin + 1; has_byte(end); end += file_.text[end] == '\\' ? 2 : 1) {
    if (file_.text[end] == '"') return end + 1;
  }
  offset_ = file_.text.size();
  throw Error(span(begin, begin + 1), "this string is never closed", "end it with `\"`");
}

Token Lexer::scan() {
  skip_space();
  const std::string& text = file_.text;
  const std::size_t begin = offset_;
  if (begin == text.size()) return {Name(), true, after_last()};
  std::size_t end = begin + 1;
  if (text[begin] == '"') {
    end = end_of_string(begin);
  } else if (text[begin] == '\'' && begin + 2 < text.size() && class_of(text[begin + 1]) == ByteClass::Punctuation &&
             text[begin + 2] == '\'' && (begin + 3 == text.size() || class_of(text[begin + 3]) != ByteClass::Word)) {
    end = begin + 3;  // A character such as `'('`.
  } else if (class_of(text[begin]) == ByteClass::Word) {
    while (end < text.size() && class_of(text[end]) == ByteClass::Word) ++end;
  }
  offset_ = end;
  return {Name(std::string_view(text).substr(begin, end - begin)), std::exchange(at_line_start_, false),
          span(begin, end)};
}

const Token& Lexer::peek() {
  if (!peeked_) {
    lookahead_ = scan();
    peeked_ = true;
  }
  return lookahead_;
}

Token Lexer::next() {
  peek();
  peeked_ = false;
  if (!lookahead_.at_end()) last_end_ = lookahead_.span.end;
  after_period_ = lookahead_.span.end == lookahead_.span.begin + 1 && file_.text[lookahead_.span.begin] == '.';
  return lookahead_;
}

bool Lexer::line_continues() {
  if (peeked_) return !lookahead_.starts_line;
  const std::size_t next = file_.text.find_first_not_of(" \t\f\v", offset_);
  return next != std::string::npos && !ends_line(file_.text[next]);
}

bool Lexer::awaits_input() const {
  return typed_ && !peeked_ && !inside_module_ && file_.text.find_first_not_of(" \t\r\n", offset_) == std::string::npos;
}

Span Lexer::rest_of_line() {
  if (peeked_ && lookahead_.starts_line) return after_last();
  if (peeked_) rewind_to(lookahead_);
  const std::string& text = file_.text;
  std::size_t begin = offset_;
  while (offset_ < text.size() && !ends_line(text[offset_])) ++offset_;
  std::size_t end = offset_;
  while (begin < end && class_of(text[begin]) == ByteClass::Space) ++begin;
  while (begin < end && class_of(text[end - 1]) == ByteClass::Space) --end;
  return span(begin, end);
}

void Lexer::rewind_to(const Token& token) {
  peeked_ = false;
  if (token.at_end()) return;
  offset_ = token.span.begin;
  at_line_start_ = token.starts_line;
}

void Lexer::discard_input() {
  peeked_ = false;
  offset_ = file_.text.size();
  at_line_start_ = true;
}

void Lexer::skip_lisp_form() {
  if (peeked_) rewind_to(lookahead_);
  skip_space();
  const std::string& text = file_.text;
  for (int depth = 0; has_byte(offset_);) {
    const char byte = text[offset_];
    if (depth == 0 && class_of(byte) == ByteClass::Space) break;
    if (byte == '"') {
      offset_ = end_of_string(offset_);
    } else if (byte == ';') {
      offset_ = std::min(text.find('\n', offset_), text.size());
    } else {
      offset_ = std::min(offset_ + (byte == '\\' ? 2 : 1), text.size());
      depth += static_cast<int>(byte == '(') - static_cast<int>(byte == ')');
      if (byte == ')' && depth <= 0) break;
    }
  }
  at_line_start_ = false;
}

}  // namespace doppio

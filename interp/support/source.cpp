#include "support/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

namespace doppio {

constexpr std::size_t kLargestSource = std::size_t{1} << 30;

std::string_view Span::text() const {
  return file ? std::string_view(file->text).substr(begin, end - begin) : std::string_view();
}

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

Position position_of(Span span) {
  if (!span.file) return {};
  const std::string_view text = span.file->text;
  const std::string_view before = text.substr(0, span.begin);
  std::size_t start = before.find_last_of("\r\n") + 1;
  if (start == 0 && before.starts_with("\xEF\xBB\xBF")) start = 3;
  const std::string_view line = text.substr(start, text.find_first_of("\r\n", before.size()) - start);
  // Places are mostly asked for in order, so counting goes on from the last one.
  static struct {
    const char* text = nullptr;
    std::size_t size = 0;
    std::size_t offset = 0;
    std::size_t line = 1;
  } last;
  if (last.text != text.data() || last.size != text.size() || last.offset > start || text.size() < 1 << 16)
    last = {text.data(), text.size()};
  for (; last.offset < start; ++last.offset) {
    last.line += static_cast<std::size_t>(ends_line(text[last.offset]) && text.substr(last.offset, 2) != "\r\n");
  }
  const std::size_t number = last.line;
  return {number, count_characters(before.substr(start)) + 1, line, std::min(before.size() - start, line.size())};
}

std::string location_of(Span span) {
  if (!span.file) return {};
  const Position position = position_of(span);
  return fmt::format("{}:{}:{}", span.file->name, position.line, position.column);
}

std::optional<std::string> read_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 1 << 16> block;
  while (text.size() < kLargestSource) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file);
    if (count == 0) break;
    text.append(block.data(), count);
  }
  const int failure = std::ferror(file) ? errno : text.size() >= kLargestSource ? EFBIG : 0;
  std::fclose(file);
  errno = failure;
  if (failure != 0) return std::nullopt;
  return text;
}

}  // namespace doppio

// Source text and places in it. Source is a byte string: there is no encoding detection.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace doppio {

// Spans point at their file, so whoever reads a file keeps it for the whole session.
struct SourceFile {
  std::string name;
  std::string text;
};

// Byte offsets, end exclusive. A span with no file is "nowhere".
struct Span {
  const SourceFile* file = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] Span through(Span last) const { return last.file == file ? Span{file, begin, last.end} : *this; }
  [[nodiscard]] Span just_after() const { return {file, end, end}; }
};

// Lines and columns count from 1; a column counts characters of UTF-8, not bytes.
struct Position {
  std::size_t line = 0;
  std::size_t column = 0;
  std::string_view line_text;
  std::size_t offset_in_line = 0;
};

Position position_of(Span span);
// "file:line:column", or nothing for a span with no file.
std::string location_of(Span span);

inline bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }
inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }
std::size_t count_characters(std::string_view text);

// The bytes of a regular file or a pipe; nothing if it cannot be read, with the cause in errno.
std::optional<std::string> read_file(const std::string& path);

}  // namespace doppio

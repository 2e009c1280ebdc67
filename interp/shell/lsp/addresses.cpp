#include "shell/lsp/addresses.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "shell/installation.h"
#include "support/source.h"

namespace doppio::lsp {
namespace {

constexpr std::string_view kFileScheme = "file://";

// Of the character that starts with this byte.
std::size_t utf16_units(char byte) {
  return continues_character(byte) ? 0 : static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
}

}  // namespace

Lines::Lines(std::string_view text) : text_(text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) starts_.push_back(i + 1);
  }
}

Point Lines::point_at(std::size_t offset) const {
  Point point{static_cast<std::size_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin()) - 1};
  for (const char byte : text_.substr(0, offset).substr(starts_[point.line])) point.character += utf16_units(byte);
  return point;
}

std::size_t Lines::offset_of(Point point) const {
  if (point.line >= starts_.size()) return text_.size();
  std::size_t offset = starts_[point.line];
  for (std::size_t units = 0; offset < text_.size() && text_[offset] != '\n' && text_[offset] != '\r'; ++offset) {
    units += utf16_units(text_[offset]);
    if (units > point.character) break;
  }
  return offset;
}

std::string normal_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal();
}

std::string path_of_uri(std::string_view uri) {
  // Both `file://host/path` and `file:/path` are right.
  const std::size_t root = uri.starts_with(kFileScheme) ? uri.find('/', kFileScheme.size()) : uri.find('/');
  if (!uri.starts_with("file:/") || root == std::string_view::npos) return std::string(uri);
  std::string path;
  for (std::size_t i = root; i < uri.size(); ++i) {
    const std::string_view digits = uri.substr(i + 1, 2);
    unsigned byte = 0;
    const bool escaped =
        uri[i] == '%' && digits.size() == 2 &&
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr == digits.data() + digits.size();
    path += escaped ? static_cast<char>(byte) : uri[i];
    if (escaped) i += digits.size();
  }
  return normal_path(path);
}

std::string uri_of_path(const std::string& path) {
  std::string uri(kFileScheme);
  for (const char byte : normal_path(path)) {
    const auto code = static_cast<unsigned char>(byte);
    const bool plain = std::isalnum(code) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += plain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return uri;
}

std::optional<std::string> path_of_source(const std::string& name) {
  constexpr std::string_view kPrelude = "<prelude ";
  if (!name.starts_with(kPrelude)) return normal_path(name);
  std::string module = name.substr(kPrelude.size(), name.size() - kPrelude.size() - 1);
  for (char& letter : module) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const std::string& folder : shipped_folders("prelude")) {
    std::string path = fmt::format("{}/{}.cafe", folder, module);
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  }
  return std::nullopt;
}

}  // namespace doppio::lsp

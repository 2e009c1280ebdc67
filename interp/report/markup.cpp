#include "report/markup.h"

#include <fmt/format.h>

namespace doppio {

// XML has no way to write most control characters, nor U+FFFE and U+FFFF.
std::string escape_markup(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (const std::string_view three = text.substr(i, 3); three == "\uFFFE" || three == "\uFFFF") {
      out += '?';
      i += 2;
    } else if (std::string_view("&<>\"").find(byte) != std::string_view::npos) {
      out += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      out += static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t' ? '?' : byte;
    }
  }
  return out;
}

}  // namespace doppio

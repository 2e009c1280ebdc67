#include "report/console.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace doppio {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool understands_escapes(int descriptor) { return isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

bool takes_colour(int descriptor) { return understands_escapes(descriptor) && environment("NO_COLOR").empty(); }

}  // namespace

std::string_view colour_code(Colour colour) {
  constexpr std::array kCodes{"\033[0m", "\033[1m", "\033[1;31m", "\033[1;32m", "\033[1;33m", "\033[1;36m"};
  return kCodes[static_cast<std::size_t>(colour)];
}

std::string painted(std::string_view text, Colour colour) {
  if (colour == Colour::Plain) return std::string(text);
  return std::string(colour_code(colour)).append(text).append(colour_code(Colour::Plain));
}

StandardConsole::StandardConsole()
    : errors_on_terminal_(understands_escapes(STDERR_FILENO)),
      colours_output_(takes_colour(STDOUT_FILENO)),
      colours_errors_(takes_colour(STDERR_FILENO)) {
  static char buffer[1 << 16];
  if (isatty(STDOUT_FILENO) == 0) std::setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
}

void StandardConsole::erase_progress() {
  if (std::exchange(progress_shown_, false)) std::fputs("\r\033[K", stderr);
}

void StandardConsole::write(std::string_view text) {
  erase_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) throw OutputLost(errno);
}

void StandardConsole::write_error(std::string_view text) {
  flush();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void StandardConsole::show_progress(std::string_view text) {
  flush();
  if (!errors_on_terminal_) return;
  write_error(text);
  progress_shown_ = true;
}

void StandardConsole::flush() {
  erase_progress();
  if (std::fflush(stdout) != 0) throw OutputLost(errno);
}

}  // namespace doppio

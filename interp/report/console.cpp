#include "report/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

namespace doppio {

StandardConsole::StandardConsole() : errors_on_terminal_(isatty(STDERR_FILENO) != 0) {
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

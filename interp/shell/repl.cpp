#include "shell/repl.h"

#include <poll.h>
#include <unistd.h>

#include <cstdio>
// readline's headers need <cstdio> first.
#include <readline/history.h>
#include <readline/readline.h>

namespace doppio {
namespace {

bool line_abandoned = false;

// Ctrl-C ends the wait, and the line with it.
int read_key(std::FILE* stream) {
  for (pollfd input{fileno(stream), POLLIN, 0}; poll(&input, 1, -1) < 0 && errno == EINTR;) {
    if (!budget::take_interrupt()) continue;
    line_abandoned = true;
    return '\n';
  }
  return rl_getc(stream);
}

std::optional<std::string> edit_line(const std::string& prompt) {
  budget::set_timer(false);
  budget::take_interrupt();
  const std::unique_ptr<char, decltype(&std::free)> line(readline(prompt.c_str()), std::free);
  budget::set_timer(true);
  if (std::exchange(line_abandoned, false)) throw Stopped(StopReason::Interrupt);
  if (!line) return std::nullopt;
  if (*line != '\0') add_history(line.get());
  return line.get();
}

std::optional<std::string> read_line(const std::string& /*prompt*/) {
  std::string line;
  for (int byte = std::getchar(); byte != '\n'; byte = std::getchar()) {
    if (byte == EOF) return line.empty() ? std::nullopt : std::optional(line);
    line += static_cast<char>(byte);
  }
  return line;
}

}  // namespace

void run_standard_input(Session& session) {
  if (isatty(STDIN_FILENO) == 0) return session.run_lines(read_line, false);
  rl_readline_name = "doppio";
  rl_catch_signals = 0;
  rl_getc_function = read_key;
  session.console().line("doppio: `?` lists the commands, and `quit` leaves.");
  session.run_lines(edit_line, true);
}

}  // namespace doppio

#include "shell/repl.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
// readline's headers need <cstdio> first.
#include <readline/history.h>
#include <readline/readline.h>

#include "shell/completion.h"

namespace doppio {
namespace {

constexpr int kLinesRemembered = 1000;

// readline's callbacks take no argument of ours.
struct Editor {
  Session* session = nullptr;
  bool continues_command = false;
  bool line_abandoned = false;
  std::string history_file;  // Empty if there is no home to keep one in.
  std::vector<std::string> completions;
};
Editor editor;
volatile std::sig_atomic_t resumed = 0;  // After Ctrl-Z, when the shell has left the terminal in its own mode.

// Ctrl-C ends the wait, and the line with it. The wait is cut into short ones, for a signal that comes just before it.
int read_key(std::FILE* stream) {
  constexpr int kMilliseconds = 200;
  for (pollfd input{fileno(stream), POLLIN, 0};;) {
    // In a search of the history, the first of these only ends the search.
    if (editor.line_abandoned) return '\n';
    const int ready = poll(&input, 1, kMilliseconds);
    if (resumed != 0) {
      resumed = 0;
      rl_cleanup_after_signal();
      rl_reset_after_signal();
      rl_forced_update_display();
    }
    editor.line_abandoned = os::take_interrupt();
    if (editor.line_abandoned) continue;
    if (ready > 0 || (ready < 0 && errno != EINTR)) return rl_getc(stream);
  }
}

char* next_completion(const char* /*word*/, int index) {
  const auto position = static_cast<std::size_t>(index);
  return position < editor.completions.size() ? strdup(editor.completions[position].c_str()) : nullptr;
}

// Null, without `rl_attempted_completion_over`, lets readline complete a path.
char** complete(const char* word, int begin, int /*end*/) {
  rl_attempted_completion_over = 1;
  try {
    budget::begin_command();
    std::optional<std::vector<std::string>> found = complete_word(
        *editor.session, {rl_line_buffer, static_cast<std::size_t>(begin)}, word, editor.continues_command);
    rl_attempted_completion_over = found ? 1 : 0;
    if (!found) return nullptr;
    editor.completions = std::move(*found);
  } catch (const std::exception&) {
    return nullptr;  // Nothing may be thrown through readline.
  }
  return rl_completion_matches(word, next_completion);
}

// At the start of a line a tab indents, as it does in pasted text.
int on_tab(int count, int key) {
  const bool indents = std::strspn(rl_line_buffer, " \t") >= static_cast<std::size_t>(rl_point);
  return indents ? rl_insert(count, key) : rl_complete_internal('!');
}

void load_history() {
  const char* home = std::getenv("HOME");
  if (!home) return;
  editor.history_file = fmt::format("{}/.doppio_history", home);
  stifle_history(kLinesRemembered);
  history_truncate_file(editor.history_file.c_str(), kLinesRemembered);
  read_history(editor.history_file.c_str());
}

// Each line is appended at once, so that neither a crash nor a second doppio loses one.
void remember(const char* line) {
  const HIST_ENTRY* last = history_get(history_base + history_length - 1);
  if (line[std::strspn(line, " \t")] == '\0' || (last && std::strcmp(last->line, line) == 0)) return;
  add_history(line);
  const char* file = editor.history_file.c_str();
  if (*file != '\0' && append_history(1, file) == ENOENT) write_history(file);
}

std::optional<std::string> edit_line(const std::string& prompt) {
  Console& console = editor.session->console();
  editor.continues_command = prompt.ends_with(kContinuationMark);
  // readline must be told which bytes take no room.
  const std::string shown = console.colours_output() ? fmt::format("\001{}\002{}\001{}\002", colour_code(Colour::Bold),
                                                                   prompt, colour_code(Colour::Plain))
                                                     : prompt;
  os::set_timer(false);
  os::take_interrupt();
  resumed = 0;
  const std::unique_ptr<char, decltype(&std::free)> line(readline(shown.c_str()), std::free);
  os::set_timer(true);
  if (std::exchange(editor.line_abandoned, false)) throw Stopped(StopReason::Interrupt);
  if (!line) {
    console.line("");
    return std::nullopt;
  }
  remember(line.get());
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
  static std::string word_breaks(kWordBreaks);
  editor.session = &session;
  rl_readline_name = "doppio";
  rl_catch_signals = 0;
  std::signal(SIGCONT, [](int /*signal*/) { resumed = 1; });
  rl_getc_function = read_key;
  rl_completer_word_break_characters = word_breaks.data();
  rl_attempted_completion_function = complete;
  rl_bind_key('\t', on_tab);
  load_history();
  session.console().line("doppio: `?` lists the commands, Tab completes a word, and `quit` leaves.");
  session.run_lines(edit_line, true);
}

}  // namespace doppio

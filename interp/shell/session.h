// One interpreter: its modules, its engine, its switches, and the loop that reads and runs commands.
#pragma once

#include <deque>

#include "explore/searcher.h"
#include "report/console.h"
#include "rewrite/engine.h"
#include "shell/workspace.h"

namespace doppio {

struct SessionOptions {
  Settings engine{};
  std::vector<std::string> library_path{};
  bool allow_shell = false;
};

// What `set` changes.
struct Switches {
  bool statistics = true;
  bool auto_context = false;
  std::uint64_t rewrite_limit = 0;
  double print_limit = 5e6;
};

// Thrown by `eof` and by `quit`.
struct EndOfFile : std::exception {};
struct Quit : std::exception {};

class Session final : public DiagnosticSink {
 public:
  Session(Console& console, SessionOptions options);
  ~Session() override;

  // These three run to the end of their input. Errors are reported; only an interrupt and `Quit` are thrown.
  // `path` is looked for in the working directory, beside the file being read, and on the library path.
  void load(std::string_view path, Span where = {});
  void run_text(std::string name, std::string text);
  // `next_line` is given the prompt, and gives nothing at the end. An interrupt only abandons the command.
  void run_lines(const std::function<std::optional<std::string>(const std::string&)>& next_line, bool typed);

  void report(const Diagnostic& diagnostic) override;
  [[nodiscard]] bool has_failed() const { return failed_; }
  // For a result that is no error in the input, but must not end in status 0.
  void mark_failed() { failed_ = true; }
  // Whether the command being run was typed at a terminal.
  [[nodiscard]] bool at_prompt() const { return workspace_.forgiving; }

  Console& console() { return console_; }
  Library& library() { return library_; }
  Workspace& workspace() { return workspace_; }
  Engine& engine() { return engine_; }
  Searcher& searcher() { return searcher_; }
  SessionOptions& options() { return options_; }

  Switches switches;
  HashSet<Name> features;  // Of `provide`.
  // Where the last reduction ran, as it was then. The searcher's graphs belong to it.
  ModulePtr last_module;
  std::uint64_t last_revision = 0;

 private:
  void run_file(const SourceFile& file);
  // False at the end of the input.
  bool run_command(Reader& reader);
  void dispatch(Reader& reader, const Token& keyword);
  void report_stop(StopReason reason, Span where);
  [[nodiscard]] std::optional<std::string> locate(std::string_view path) const;

  Console& console_;
  SessionOptions options_;
  std::deque<SourceFile> sources_;
  std::vector<std::string> loading_;  // The files being read, outermost first.
  Engine engine_;
  Searcher searcher_;
  Library library_{*this};
  Workspace workspace_{library_, *this};
  bool failed_ = false;
  bool interrupt_reported_ = false;
};

}  // namespace doppio

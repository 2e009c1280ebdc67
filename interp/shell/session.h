// One interpreter: its modules, its engine, its switches, and the loop that reads and runs commands.
#pragma once

#include <deque>
#include <map>
#include <typeindex>

#include "explore/searcher.h"
#include "prove/verdict.h"
#include "report/console.h"
#include "rewrite/engine.h"
#include "shell/read_files.h"
#include "shell/switches.h"
#include "shell/workspace.h"

namespace doppio {

namespace audit {
struct Claim;
}

struct Subject;

struct SessionOptions {
  Settings engine{};
  std::vector<std::string> library_path{};
  bool allow_shell = false;
  bool allow_writing = true;  // Of files, by `export`.
  bool strict = false;        // A verdict that is only conditional fails the run.
  // `in` looks beside the including file before the working directory, which an editor's user does not see.
  bool looks_beside_first = false;
  // Gives the text of a file that is loaded, as `read_file` does.
  std::function<std::optional<std::string>(const std::string&)> read_source = read_file;
  // Whether `read_source` has this file even if the disk has not, as when an editor has yet to save it.
  std::function<bool(const std::string&)> holds_source{};
};

// Hears what a session does; `check` collects its obligations so.
class SessionListener {
 public:
  virtual ~SessionListener() = default;
  virtual void on_diagnostic(const Diagnostic& diagnostic) = 0;
  // The module has a base if the reduction is inside `open ... close`. It may gain declarations later.
  virtual void on_reduction(const Subject& subject, const Reduction& reduction, bool with_transitions) = 0;
  // A later outcome with the same span, as of a CITP goal that has been worked on, replaces the earlier one.
  virtual void on_outcome(const Outcome& outcome) = 0;
  [[nodiscard]] virtual bool marks_claims() const { return false; }
  // A claim that is made again in the same place replaces the earlier one.
  virtual void on_claim(const audit::Claim& /*claim*/) {}
  // `eof` or `quit` is about to end its file.
  virtual void on_end_of_file(Span /*command*/) {}
  // A command or a declaration of a file is over, and was read up to here.
  virtual void on_command_end(Span /*end*/) {}
  // Ctrl-C has stopped a command, which has been reported.
  virtual void on_interrupt() {}
};

// The end of the prompt for a further line of a command.
constexpr std::string_view kContinuationMark = "| ";

// Thrown by `eof` and by `quit`.
struct EndOfFile : std::exception {};
struct Quit : std::exception {};

class Session final : public DiagnosticSink {
 public:
  Session(Console& console, SessionOptions options);
  ~Session() override;

  // These run to the end of their input. Errors are reported; only an interrupt and `Quit` are thrown.
  // `path` is looked for in the working directory, beside the file being read, and on the library path.
  void load(std::string_view path, Span where = {});
  [[nodiscard]] std::optional<std::string> locate(std::string_view path, Span where = {}) const;
  // Loads again each file that has changed, or that read one that has. False if there is none.
  bool reload(Span where);
  void run_text(std::string name, std::string text);
  // `next_line` is given the prompt, and gives nothing at the end. An interrupt only abandons the command.
  void run_lines(const std::function<std::optional<std::string>(const std::string&)>& next_line, bool typed);

  // A line from whoever gives `run_lines` its lines, for the stepper; nothing at the end of the input.
  std::optional<std::string> ask(const std::string& prompt);
  [[nodiscard]] bool can_ask() const { return next_line_ != nullptr; }
  // Spans point into their source, so it is kept for the whole session.
  const SourceFile& keep_source(std::string name, std::string text);
  // A line about progress, which `set quiet on` leaves out.
  void announce(std::string_view text);

  void provide(Name feature);
  // Makes this the session whose progress is shown during a long command.
  void show_progress();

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

  // The state of a family of commands, such as the present CITP proof. It is made when it is first asked for.
  template <class State>
  State& state() {
    std::shared_ptr<void>& kept = states_[typeid(State)];
    if (!kept) kept = std::make_shared<State>();
    return *static_cast<State*>(kept.get());
  }

  // Prints the provisos and the line `verdict: ...`. A claim that is not established fails a batch run.
  void conclude(const Outcome& outcome);

  SessionListener* listener = nullptr;
  // Sees the keyword of each command and declaration first, and gives true if it has dealt with it.
  std::function<bool(Reader&, const Token&)> intercept;
  // How `export` writes the last result, by format: "score", "json", "dot", "html".
  std::map<std::string, std::function<std::string()>> exports;
  // Left by a command that is being stopped. It is called once the command is over, for lines to add to the message.
  std::function<std::string()> explain_stop;
  Switches switches;
  bool reading_prelude = false;  // Nothing is announced then.
  HashSet<Name> features;        // Of `provide`.
  // Where the last reduction ran, as it was then. The searcher's graphs belong to it.
  ModulePtr last_module;
  std::uint64_t last_revision = 0;
  ModulePtr term_module;  // Where `$$term` was last set.

 private:
  struct OpenFile {
    std::string name;
    std::string absolute;  // It stays right after `cd`.
  };

  void advise(std::string_view line, std::string_view unfinished_text);
  void run_file(const SourceFile& file);
  // False at the end of the input.
  bool run_command(Reader& reader);
  void dispatch(Reader& reader, const Token& keyword);
  void report_stop(StopReason reason, Span where);

  Console& console_;
  SessionOptions options_;
  std::deque<SourceFile> sources_;
  ReadFiles read_files_;
  std::vector<OpenFile> loading_;  // The files being read, outermost first.
  const std::function<std::optional<std::string>(const std::string&)>* next_line_ = nullptr;
  Engine engine_;
  Searcher searcher_;
  Library library_{*this};
  Workspace workspace_{library_, *this};
  std::map<std::type_index, std::shared_ptr<void>> states_;
  bool failed_ = false;
  bool interrupt_reported_ = false;
};

}  // namespace doppio

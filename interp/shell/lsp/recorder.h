// Follows a session, and turns each command of one file into a `Result`. What an included file does counts for the
// command that included it. The results are bounded, in number and in size.
#pragma once

#include "shell/lsp/result.h"
#include "shell/session.h"

namespace doppio::lsp {

// The start and the end of a text that may be of any length.
class Excerpt {
 public:
  void append(std::string_view text);
  std::string take();

 private:
  std::string head_;
  std::string tail_;
  std::size_t omitted_ = 0;
};

class Recorder final : public Console, public SessionListener {
 public:
  struct Hearers {
    std::function<void(Stretch, std::string_view progress)> on_running{};
    std::function<void(const Result&)> on_result{};
  };

  // Runs the file. Throws `Stopped` after reporting the command that was interrupted, and `Quit`.
  void record(Session& session, const std::string& path, bool wants_html, Hearers hearers);
  // Runs lines as at a terminal, and gives one result for them all. Throws `Quit`.
  Result converse(Session& session, std::string_view input);

  [[nodiscard]] std::size_t omitted() const { return omitted_; }
  [[nodiscard]] bool was_interrupted() const { return was_interrupted_; }

  void write(std::string_view text) override { command_.output.append(text); }
  void write_error(std::string_view text) override { command_.output.append(text); }
  void show_progress(std::string_view text) override;

  void on_diagnostic(const Diagnostic& diagnostic) override;
  void on_reduction(const Subject& subject, const Reduction& reduction, bool with_transitions) override;
  void on_outcome(const Outcome& outcome) override;
  void on_command_end(Span end) override;
  void on_interrupt() override;

 private:
  struct Current {
    Token keyword{};
    const Lexer* lexer = nullptr;  // Null between commands.
    Excerpt output{};
    Result result{};
    std::vector<Outcome> outcomes{};
    std::string failure{};
    bool includes = false;  // It has run commands of another file.
    bool reduces = false;
    bool is_explicable = false;
  };

  void begin(Reader& reader, const Token& keyword);
  void finish();
  void summarise();
  void illustrate();
  void explain();

  Session* session_ = nullptr;
  Hearers hearers_;
  const SourceFile* file_ = nullptr;
  Current command_;
  bool wants_html_ = false;
  bool was_interrupted_ = false;
  std::size_t results_ = 0;
  std::size_t bytes_ = 0;
  std::size_t omitted_ = 0;
  std::size_t explanations_left_ = 0;
};

}  // namespace doppio::lsp

// One reading of a document. Modules are built and terms are parsed as in a run, but only the commands that are known
// to change nothing outside the session are carried out: nothing is reduced, proved, written or started.
#pragma once

#include "shell/lsp/index.h"
#include "shell/session.h"

namespace doppio::lsp {

struct Surroundings {
  std::vector<std::string> preloaded{};  // Files that are read before each document.
  std::vector<std::string> library_path{};
  decltype(SessionOptions::read_source) read_source{};
  decltype(SessionOptions::holds_source) holds_source{};
};

struct Problem {
  Diagnostic diagnostic;
  Span shown;  // In the document: the place of the fault, or the command that led to the file which has it.
};

class Analysis final : private SessionListener {
 public:
  Analysis(const std::string& path, const std::string& text, const Surroundings& surroundings);

  [[nodiscard]] const std::vector<Problem>& problems() const { return problems_; }
  [[nodiscard]] const Index& index() const { return index_; }
  Library& library() { return session_.library(); }
  Session& session() { return session_; }
  // The offset at which reading ends: that of `eof` or `quit`, or the size of the text.
  [[nodiscard]] std::size_t end() const { return end_; }

 private:
  class Silence final : public Console {
    void write(std::string_view /*text*/) override {}
    void write_error(std::string_view /*text*/) override {}
  };

  void on_diagnostic(const Diagnostic& diagnostic) override;
  void on_reduction(const Subject& /*subject*/, const Reduction& /*reduction*/, bool /*with_transitions*/) override {}
  void on_outcome(const Outcome& /*outcome*/) override {}

  bool intercept(Reader& reader, const Token& keyword);
  void define_module(Reader& reader, const Token& keyword);
  void define_view(Reader& reader, const Token& keyword);
  void declare(Reader& reader, const Token& keyword);
  void parse_subject(Reader& reader, const Token& keyword);
  void follow_context(std::string_view command, Span whole);

  Silence console_;
  Session session_;
  Index index_;
  std::vector<Problem> problems_;
  ModulePtr scope_;  // What is selected or open.
  Span statement_;   // The keyword that was last read in the document.
  std::size_t end_;
};

}  // namespace doppio::lsp

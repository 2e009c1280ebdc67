// Commands of CafeOBJ and of other tools that doppio does not have. Each is read to its end and gets one message:
// an error if it asks for a result or may change one, and a warning if it only prepares another such command.
#include <fmt/format.h>

#include "shell/command.h"
#include "shell/session.h"

namespace doppio {
namespace {

// To the end of the line, and further while a bracket is open.
void skip_statement(Reader& reader) {
  while (reader.line_continues()) {
    if (const Token token = reader.lexer().next(); token.nesting() > 0) reader.until_closing(token);
  }
}

void refuse(Session& session, const Token& keyword, Severity severity, std::string_view reason, std::string hint = {}) {
  session.report({severity, keyword.span, fmt::format("{} {}", quote(keyword.view()), reason), std::move(hint)});
}

void lisp(Session& session, Reader& reader, const Token& keyword) {
  reader.lexer().skip_lisp_form();
  refuse(session, keyword, Severity::Error, "is left out: doppio does not run Lisp");
}

constexpr std::string_view kPigNose = "belongs to the PigNose prover, which doppio does not have";

void pignose_setting(Session& session, Reader& reader, const Token& keyword) {
  skip_statement(reader);
  refuse(session, keyword, Severity::Warning, kPigNose);
}

void pignose_formula(Session& session, Reader& reader, const Token& keyword) {
  reader.until_period(keyword);
  refuse(session, keyword, Severity::Warning, kPigNose);
}

void pignose_query(Session& session, Reader& reader, const Token& keyword) {
  if (is_one_of(keyword.view(), {"clause", "demod"})) {
    reader.until_period(keyword);
  } else {
    skip_statement(reader);
  }
  refuse(session, keyword, Severity::Error, kPigNose);
}

constexpr std::string_view kOtherTool = "is a command of CafeInMaude or its proof generators, not of CafeOBJ";

void other_tool(Session& session, Reader& reader, const Token& keyword) {
  skip_statement(reader);
  refuse(session, keyword, Severity::Error, kOtherTool);
}

void unsupported(Session& session, Reader& reader, const Token& keyword) {
  if (keyword.is("scase")) {
    reader.until_period(keyword);
  } else {
    skip_statement(reader);
  }
  refuse(session, keyword, Severity::Error, "is a command of CafeOBJ that doppio does not have");
}

}  // namespace

std::span<const Command> refused_commands() {
  constexpr std::string_view kPigNoseHelp = "Not supported: it belongs to the PigNose prover.";
  constexpr std::string_view kOtherHelp = "Not supported: it belongs to CafeInMaude or its proof generators.";
  static constexpr auto kCommands = std::to_array<Command>({
      {"lisp lispq ev evq eval", "", "Not supported: doppio does not run Lisp.", lisp},
      {"option flag param db sos passive lex save-option pvar pvars", "", kPigNoseHelp, pignose_setting},
      {"ax bax goal bgoal", "", kPigNoseHelp, pignose_formula},
      {"resolve clause demod list sigmatch", "", kPigNoseHelp, pignose_query},
      {":generate-proof :show-proof", "", kOtherHelp, other_tool},
      {"save restore save-system dribble gendoc regularize scase init tram cont continue", "", "Not supported.",
       unsupported},
  });
  return kCommands;
}

}  // namespace doppio

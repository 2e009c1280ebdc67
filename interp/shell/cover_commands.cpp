// `cover`: generates a cover set, or checks one.
#include <fmt/format.h>

#include "module/builder.h"
#include "report/cover_text.h"
#include "shell/command.h"
#include "shell/session.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

std::vector<api::WrittenPattern> read_patterns(Session& session, const ModulePtr& module, TokenSpan tokens,
                                               Span whole) {
  std::vector<api::WrittenPattern> patterns;
  for (std::size_t begin = 0, end = 0; begin < tokens.size(); begin = end + 1) {
    end = find_outside_parentheses(tokens, ".", begin);
    if (end == begin) continue;
    const TokenSpan written = tokens.subspan(begin, end - begin);
    patterns.push_back({Builder(*module, session).parse_term(written), span_of(written)});
  }
  if (patterns.empty()) throw Error(whole, "expected at least one pattern", "write `cover { T1 . T2 . }`");
  return patterns;
}

void conclude(Session& session, const api::CoverCheck& check, Span span) {
  const std::string sort = check.module->signature().sorts().display_name(check.sort);
  Outcome outcome{span, fmt::format("the patterns cover {} and its rules", sort), check.verdict};
  outcome.detail = describe_cover(check);
  outcome.exhibits = [&engine = session.engine(), check] { return exhibit::Exhibits{cover_table(engine, check)}; };
  outcome.provisos = check.provisos;
  session.console().write(outcome.detail);
  session.exports.clear();
  session.conclude(outcome);
}

void generate(Session& session, const ModulePtr& module, const Token& name, Span span) {
  const api::CoverSet set = api::make_cover(session.engine(), module, module->sort(name), name.span);
  if (!set.patterns.empty()) session.console().write(describe_cover_set(*module, set.patterns));
  conclude(session, set.check, span);
}

void cover(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  if (!reader.peek().is("{")) {
    const Token name = reader.word("a sort, or patterns in braces");
    reader.expect(".", "after the sort");
    const Span span = keyword.span.through(name.span);
    return generate(session, session.workspace().context(named, span), name, span);
  }
  const Tokens tokens = reader.until_closing(reader.next());
  const Span span = keyword.span.through(reader.lexer().after_last());
  reader.accept_on_line(".");
  const ModulePtr module = session.workspace().context(named, span);
  conclude(session, api::check_cover(session.engine(), module, read_patterns(session, module, tokens, span)), span);
}

}  // namespace

std::span<const Command> cover_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"cover", "cover [in MODULE :] {SORT . | { TERM . TERM . ... }}",
       "Generates state patterns that cover a sort and the left sides of its rules, or checks that the given ones do.",
       cover},
  });
  return kCommands;
}

}  // namespace doppio

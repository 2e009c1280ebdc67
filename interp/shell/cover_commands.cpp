// `cover`: generates a cover set, or checks one.
#include <fmt/core.h>

#include "module/builder.h"
#include "report/cover_text.h"
#include "shell/command.h"
#include "shell/session.h"
#include "syntax/module_expr_reader.h"
#include "syntax/printer.h"

namespace doppio {
namespace {

std::vector<StatePattern> read_patterns(Session& session, const ModulePtr& module, TokenSpan tokens, Span whole) {
  std::vector<StatePattern> patterns;
  for (std::size_t begin = 0, end = 0; begin < tokens.size(); begin = end + 1) {
    end = find_outside_parentheses(tokens, ".", begin);
    if (end == begin) continue;
    const TokenSpan written = tokens.subspan(begin, end - begin);
    const Expr state = session.engine().reduce(*module, Builder(*module, session).parse_term(written)).result;
    patterns.push_back(read_pattern(session.engine(), *module, state));
    const Signature& signature = module->signature();
    if (signature.sorts().is_error(signature.sort_of(state)))
      throw Error(span_of(written), "this pattern is not well sorted, so it is no state");
    if (!signature.sorts().same_kind(signature.sort_of(state), signature.sort_of(patterns.front().pattern.term)))
      throw Error(span_of(written), "this pattern is not of the same sort as the first");
  }
  if (patterns.empty()) throw Error(whole, "expected at least one pattern", "write `cover { T1 . T2 . }`");
  return patterns;
}

void conclude(Session& session, const ModulePtr& module, SortId sort, std::span<const StatePattern> patterns,
              Span span) {
  std::vector<CoverPart> parts = cover_rules(session.engine(), module, sort, patterns);
  parts.insert(parts.begin(), cover_states(session.engine(), module, sort, patterns));
  Outcome outcome{span,
                  fmt::format("the patterns cover {} and its rules", module->signature().sorts().display_name(sort))};
  if (std::ranges::any_of(parts, [](const CoverPart& part) { return !part.gaps.missing.empty(); })) {
    outcome.verdict = Verdict::Refuted;
  } else if (std::ranges::all_of(parts, [](const CoverPart& part) { return part.gaps.decided; })) {
    outcome.verdict = Verdict::Proved;
  }
  outcome.detail = describe_cover(*module, parts, patterns);
  session.console().write(outcome.detail);
  outcome.exhibits = [&engine = session.engine(), module, sort, parts,
                      kept = std::vector(patterns.begin(), patterns.end())] {
    return exhibit::Exhibits{cover_table(engine, *module, sort, parts, kept)};
  };
  session.exports.clear();
  session.conclude(outcome);
}

void generate(Session& session, const ModulePtr& module, const Token& name, Span span) {
  const SortOrder& sorts = module->signature().sorts();
  const SortId sort = sorts.id(module->sort(name));
  if (Generators(*module).is_open(sort)) {
    throw Error(name.span, fmt::format("{} has no constructors to make patterns of", quote(name.view())),
                "mark the operators that build a state with `{constr}`");
  }
  if (rules_on(*module, sort).empty()) {
    throw Error(name.span,
                fmt::format("{} has no transition rule that applies to {}", module->title, quote(name.view())),
                "name the module that has the rules, as in `cover in M : S .`");
  }
  const std::vector<GeneratedPattern> generated = generate_cover(session.engine(), module, sort);
  session.console().write(describe_cover_set(*module, generated));
  std::vector<StatePattern> patterns;
  for (const GeneratedPattern& one : generated) patterns.push_back({one.pattern, {}});
  conclude(session, module, sort, patterns, span);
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
  const std::vector<StatePattern> patterns = read_patterns(session, module, tokens, span);
  conclude(session, module, state_sort_of(*module, patterns), patterns, span);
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

// `claim`, which says what a score has to prove.
#include <fmt/format.h>

#include "module/builder.h"
#include "prove/audit/claim.h"
#include "shell/command.h"
#include "shell/explanation.h"
#include "shell/invariant_reader.h"
#include "shell/temporal_claim.h"
#include "syntax/module_expr_reader.h"
#include "syntax/printer.h"

namespace doppio {
namespace {

using audit::Claim;

// `[NAME :points N :refute]`
void read_label(Reader& reader, Claim& claim) {
  constexpr std::uint64_t kMostPoints = 1'000'000;
  reader.expect("[", "before the name of the claim");
  const Token name = reader.word("the name of the claim");
  if (name.is("]") || name.view().starts_with(':')) throw Error(name.span, "expected the name of the claim");
  claim.name = name.view();
  while (!reader.accept("]")) {
    if (reader.accept(":refute")) {
      claim.is_to_refute = true;
      continue;
    }
    if (!reader.accept(":points")) reader.fail_expecting("`:points`, `:refute` or `]`");
    const Token number = reader.word("a number of points");
    const std::optional<std::uint64_t> points = read_natural(number.view());
    if (!points || *points > kMostPoints)
      throw Error(number.span, fmt::format("expected a whole number of points, up to {}", kMostPoints));
    claim.points = *points;
  }
}

Expr read_formula(Session& session, Module& module, TokenSpan tokens) {
  Expr formula = Builder(module, session).parse_term(tokens);
  const Signature& signature = module.signature();
  if (!signature.is_boolean(formula)) {
    throw Error(span_of(tokens), fmt::format("a claim is a Boolean term, and this one has the sort {}",
                                             quote(signature.sorts().display_name(signature.sort_of(formula)))));
  }
  return formula;
}

// Each is the name of an invariant, or a formula.
void read_assumed(Session& session, TokenSpan tokens, const VerifyRequest* system, Claim& claim) {
  for (const TokenSpan lemma : between_commas(tokens, "a lemma", claim.span)) {
    if (const Operator* invariant = system ? read_predicate(*system, lemma) : nullptr) {
      claim.invariants.push_back(invariant);
    } else {
      claim.lemmas.push_back(read_formula(session, *claim.module, lemma));
    }
  }
}

// With `--then`, the module is the student's, who could make every test succeed.
void require_plain_comparison(const Module& module) {
  const auto compares = [](const Operator* op) { return op && is_one_of(op->name.view(), {"_==_", "_=/=_"}); };
  const auto refuse = [&](Span span) {
    throw Error(span,
                fmt::format("no reduction can be claimed in {}, since this changes what `==` means", module.title));
  };
  for (const Module* part : module.closure()) {
    if (part->from_prelude) continue;
    for (const auto& op : part->own_operators()) {
      if (compares(op.get())) refuse(op->span);
    }
    for (const auto& axiom : part->own_axioms()) {
      if (compares(axiom->lhs.op())) refuse(axiom->span);
    }
    for (const Macro& macro : part->own_macros()) {
      if (compares(macro.pattern.op())) refuse(part->span);
    }
  }
}

void read_body(Session& session, TokenSpan all, Claim& claim) {
  const std::size_t assuming = find_outside_parentheses(all, "assuming");
  const TokenSpan tokens = all.first(assuming);
  if (tokens.empty() || (tokens.size() == 1 && tokens[0].is("red")))
    throw Error(claim.span, "expected what is claimed", "as in `claim [twice] in SEQ : rev(rev(L:Seq)) = L .`");
  std::optional<VerifyRequest> system;
  if (tokens[0].is("red")) {
    claim.kind = Claim::Kind::Reduction;
    require_plain_comparison(*claim.module);

    claim.formula = read_formula(session, *claim.module, tokens.subspan(1));
  } else if (find_outside_parentheses(tokens, "|=") < tokens.size()) {
    claim.kind = Claim::Kind::Temporal;
    claim.path_formula = temporal::ReadClaim(claim.module, tokens, claim.span).meaning;
  } else if (is_invariant(*claim.module, tokens)) {
    claim.kind = Claim::Kind::Invariant;
    system = read_invariant(session, claim.module, tokens, claim.span);
    claim.predicates = system->predicates;
    claim.start = {system->initial_state, system->initial_predicate};
  } else {
    claim.formula = read_formula(session, *claim.module, tokens);
  }
  if (assuming == all.size()) return;
  if (claim.is_to_refute || claim.kind == Claim::Kind::Reduction || claim.kind == Claim::Kind::Temporal)
    throw Error(all[assuming].span, "only the proof of a formula or of an invariant can assume lemmas");
  read_assumed(session, all.subspan(assuming + 1), system ? &*system : nullptr, claim);
}

void claim_command(Session& session, Reader& reader, const Token& keyword) {
  Claim claim;
  read_label(reader, claim);
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens tokens = reader.until_period(keyword);
  claim.span = tokens.empty() ? keyword.span : keyword.span.through(tokens.back().span);
  try {
    claim.module = session.workspace().context(named, claim.span);
    if (claim.module->base())
      throw Error(claim.span, "a claim is about a module, not about an `open` block",
                  "write `claim [NAME] in MODULE : ...`");
    read_body(session, tokens, claim);
  } catch (const Error&) {
    // It keeps its place in the marks, as when a submission lacks what the task speaks of.
    claim.kind = Claim::Kind::Unreadable;
    claim.text = text_of(tokens);
    if (session.listener) session.listener->on_claim(claim);
    throw;
  }
  claim.text = fmt::format("in {} : {}", claim.module->title, text_of(tokens));
  claim.sizes = audit::sizes_of(*claim.module);
  session.announce(fmt::format("-- claim [{}] is marked by `check`", claim.name));
  if (!session.listener) return;
  if (claim.kind == Claim::Kind::Reduction && session.listener->marks_claims()) {
    // It is on record as not met, in case the reduction does not end.
    claim.result = "it does not end\n";
    session.listener->on_claim(claim);
    constexpr double kLargestResult = 200;
    const Expr result =
        reduce_explaining_stops(session, claim.module, claim.formula, {.symbol_limit = kLargestResult}).result;
    claim.result = has_builtin_head(result, claim.is_to_refute ? Builtin::False : Builtin::True)
                       ? ""
                       : fmt::format("it gives {}\n", Printer(*claim.module).term(result));
  }
  session.listener->on_claim(claim);
}

}  // namespace

std::span<const Command> claim_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"claim", "claim [NAME [:points N] [:refute]] [in MODULE :] STATEMENT [assuming LEMMA, ...] .",
       "Says what a score has to prove to pass `check`: a formula, `PREDICATE, ... from INIT`, `START |= FORMULA`, or "
       "`red TERM`.",
       claim_command},
  });
  return kCommands;
}

}  // namespace doppio

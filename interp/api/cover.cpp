#include "api/cover.h"

#include <fmt/format.h>

#include <cassert>

#include "api/limits.h"
#include "logic/reading.h"
#include "prove/cover/cover_proof.h"
#include "prove/cover/witness.h"
#include "support/diagnostic.h"

namespace doppio::api {
namespace {

// Keeps the missing patterns that have a value which is left out, and says whether there is one.
bool confirm_gaps(Solver& solver, CoverPart& part, CoverCheck& check) {
  const std::size_t dropped = std::erase_if(part.gaps.missing, [&](const ValuePattern& missing) {
    return !has_uncovered_value(solver, part, missing, check.patterns, check.reasons);
  });
  part.gaps.decided &= dropped == 0;
  return !part.gaps.missing.empty();
}

// `premises` say that the patterns are what was written.
void decide(Engine& engine, Solver& solver, std::vector<TheoremPtr> premises, CoverCheck& check) {
  const Generators generators(solver.reading());
  std::vector<CoverPart> parts = cover_rules(engine, generators, check.sort, check.patterns);
  parts.insert(parts.begin(), cover_states(engine, generators, check.sort, check.patterns));
  std::vector<CoverPart> unrefuted;
  for (CoverPart& part : parts) {
    if (!confirm_gaps(solver, part, check)) unrefuted.push_back(part);
  }
  const std::vector<PartProof> proofs = prove_parts(engine, check.module, unrefuted, check.patterns);
  auto proof = proofs.begin();
  for (CoverPart& part : parts) {
    if (!part.gaps.missing.empty()) continue;
    part.gaps.decided = proof->is_proved;
    premises.insert(premises.end(), proof->theorems.begin(), proof->theorems.end());
    check.reasons.insert(check.reasons.end(), proof->reasons.begin(), proof->reasons.end());
    if (proof->open.term) check.open.push_back(proof->open);
    ++proof;
  }
  assert(proof == proofs.end());
  check.parts = std::move(parts);
  if (unrefuted.size() < check.parts.size()) {
    check.verdict = Verdict::Refuted;
  } else if (std::ranges::all_of(proofs, &PartProof::is_proved)) {
    check.reasons.clear();
    if (const TheoremPtr theorem = conclude_cover(solver, check.sort, premises, check.reasons)) {
      check.verdict = verdict_of(*theorem);
      check.provisos = theorem->provisos();
    }
  }
}

void decide_within_limits(Engine& engine, CoverCheck& check, FunctionRef<void()> work) {
  if (std::optional<Reason> limit = within_limits(engine, work)) {
    check.verdict = Verdict::Unknown;
    check.provisos.clear();
    check.reasons = {std::move(*limit)};
  }
  if (check.verdict != Verdict::Unknown) {
    check.open.clear();
    check.reasons.clear();
  } else if (!check.open.empty()) {
    std::erase_if(check.reasons, [](const Reason& given) { return std::holds_alternative<reason::OpenCase>(given); });
  }
}

// The normal form, if the kernel accepts that it is equal.
Expr normal_form(Solver& solver, const Expr& term, std::vector<TheoremPtr>& premises) {
  Expr simpler = solver.simplify(term);
  logic::TermPool& terms = solver.reading().terms();
  if (terms.intern(simpler, logic::Shape::Unknown) == terms.intern(term, logic::Shape::Unknown)) return term;
  const Expr claim = Expr::application(terms.signature().builtin_operator(Builtin::Identical), {term, simpler});
  const Answer answer = solver.ask({claim}, {.induction = false, .counter_model = false});
  if (!answer.proved()) return term;
  premises.push_back(answer.theorem);
  return simpler;
}

}  // namespace

CoverCheck check_cover(Engine& engine, const ModulePtr& module, std::span<const WrittenPattern> written) {
  assert(!written.empty());
  CoverCheck check{module, module->signature().sort_of(written[0].term)};
  decide_within_limits(engine, check, [&] {
    Solver solver(module, engine);
    const Generators generators(solver.reading());
    std::vector<TheoremPtr> premises;
    for (const auto& [term, span] : written) {
      const Expr state = normal_form(solver, term, premises);
      const Signature& signature = module->signature();
      if (signature.sorts().is_error(signature.sort_of(state)))
        throw Error(span, "this pattern is not well sorted, so it is no state");
      if (!signature.sorts().same_kind(signature.sort_of(state), check.sort))
        throw Error(span, "this pattern is not of the same sort as the first");
      check.patterns.push_back(read_pattern(engine, generators, state));
    }
    check.sort = state_sort_of(*module, check.patterns);
    decide(engine, solver, std::move(premises), check);
  });
  return check;
}

CoverSet make_cover(Engine& engine, const ModulePtr& module, const Sort* sort, Span span) {
  CoverSet set{{}, {module, module->signature().sorts().id(sort)}};
  CoverCheck& check = set.check;
  decide_within_limits(engine, check, [&] {
    Solver solver(module, engine);
    const Generators generators(solver.reading());
    if (generators.is_open(check.sort)) {
      throw Error(span, fmt::format("{} has no constructors to make patterns of", quote(sort->name.view())),
                  "mark the operators that build a state with `{constr}`");
    }
    if (rules_on(generators, check.sort).empty()) {
      throw Error(span,
                  fmt::format("{} has no transition rule that applies to {}", module->title, quote(sort->name.view())),
                  "name the module that has the rules, as in `cover in M : S .`");
    }
    set.patterns = generate_cover(engine, generators, check.sort);
    for (const GeneratedPattern& generated : set.patterns) check.patterns.push_back({generated.pattern, {}});
    decide(engine, solver, {}, check);
  });
  return set;
}

}  // namespace doppio::api

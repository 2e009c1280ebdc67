#include "prove/cover/cover_proof.h"

#include <cassert>

#include "prove/cover/case_proof.h"
#include "prove/cover/matches.h"
#include "prove/cover/witness.h"
#include "solve/bench.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using namespace solve;

// That `pattern`, a tuple, is covered for all values that differ as it says.
CoveredPattern covered(const Values& values, ValuePattern pattern) {
  TermPool& terms = values.terms();
  const SortOrder& sorts = terms.sorts();
  const auto term = [&](const Expr& expr) { return terms.intern(expr, Shape::Unknown); };
  Ids ways{term(pattern.term)};
  const Operator* equals = terms.signature().builtin_operator(Builtin::Equals);
  for (const auto& [a, b] : pattern.distinct) ways.push_back(term(Expr::application(equals, {a, b})));
  const Expr formula = terms.to_expr(terms.make(Shape::Or, ways));
  const Hypothesis exact{"a pattern", formula, variables_of(formula)};
  Hypothesis general = exact;
  for (Expr& variable : general.bound) {
    const SortId sort = sorts.id(variable.sort());
    if (!values.is_integer(sort)) continue;
    const SortId widest = sorts.with_role(sorts.has_role(SortRole::Int) ? SortRole::Int : SortRole::Nat);
    const Id wider = terms.leaf(Shape::Unknown, variable.name().str() + "#" + variable.sort()->name.str(), widest);
    for (Id& way : ways) way = terms.replace(way, {{term(variable), wider}});
    ways.push_back(terms.negate(values.membership(wider, sort)));
    variable = terms[wider].leaf;
  }
  general.formula = terms.to_expr(terms.any(ways));
  return {std::move(pattern), exact, std::move(general)};
}

bool prove_subject(Solver& solver, const Expr& subject, const Expr& goal, std::span<const StatePattern> patterns,
                   PartProof& proof) {
  Bench& bench = solver.bench();
  TermPool& terms = bench.reading.terms();
  std::vector<CoveredPattern> known;
  kernel::Implication statement{goal};
  for (const StatePattern& state : patterns) {
    const Id written = terms.intern(state.pattern.term, Shape::Unknown);
    for (const Ids& tuple : matches_of(bench.reading.values(), subject, written)) {
      Exprs args;
      for (const Id part : tuple) args.push_back(terms.to_expr(part));
      known.push_back(covered(bench.reading.values(), {goal.with_args(std::move(args)), state.pattern.distinct}));
      statement.hypotheses.insert(statement.hypotheses.end(), {known.back().exact, known.back().general});
    }
  }
  CaseProof cases = prove_by_cases(solver, goal, known);
  if (!cases.judgement) {
    proof.reasons = std::move(cases.reasons);
    if (!cases.open.term) return false;
    Substitution values;
    for (std::size_t i = 0; i < goal.args().size(); ++i) values.push_back({goal.arg(i), cases.open.term.arg(i)});
    proof.open = {remove_identities(terms.signature(), substitute(subject, values)), cases.open.distinct};
    return false;
  }
  SideConditions::Outcome outcome = bench.conditions.conclude(
      bench.kernel.state(std::move(statement), *cases.judgement, kernel::Hypotheses::NeedModel),
      [] { return std::vector<Id>(); });
  proof.reasons = std::move(outcome.refuted);
  if (outcome.theorem) proof.theorems.push_back(outcome.theorem);
  return outcome.theorem != nullptr;
}

}  // namespace

std::vector<PartProof> prove_parts(Engine& engine, const ModulePtr& module, std::span<const CoverPart> parts,
                                   std::span<const StatePattern> patterns) {
  const ModulePtr layer = Module::open(module);
  Exprs goals;
  for (const CoverPart& part : parts) {
    for (const Expr& subject : part.subjects) goals.push_back(declare_tuple(*layer, variables_of(subject)));
  }
  Solver solver(layer, engine);
  std::vector<PartProof> proofs;
  auto goal = goals.begin();
  for (const CoverPart& part : parts) {
    PartProof& proof = proofs.emplace_back();
    proof.is_proved = part.has_all_places;
    if (!part.has_all_places) proof.reasons.emplace_back(reason::UnlistedPlaces{*part.rule});
    for (const Expr& subject : part.subjects) {
      if (proof.is_proved && !*goal) proof.reasons.emplace_back(Limit::TermSize);
      proof.is_proved = proof.is_proved && *goal && prove_subject(solver, subject, *goal, patterns, proof);
      ++goal;
    }
    assert(!proof.is_proved || proof.theorems.size() == part.subjects.size());
  }
  return proofs;
}

TheoremPtr conclude_cover(Solver& solver, SortId sort, std::span<const TheoremPtr> premises, Reasons& reasons) {
  Bench& bench = solver.bench();
  TermPool& terms = bench.reading.terms();
  const Sort* state = terms.sorts().sort(sort);
  std::vector<Step> steps = rule_steps(bench.reading, state).steps;
  std::erase_if(steps, [](const Step& step) { return !step.rule->executable; });
  std::vector<Root> roots;
  for (const Step& step : steps) {
    Ids guards;
    if (step.condition) guards.push_back(terms.intern(step.condition, Shape::Unknown));
    roots.push_back({step.after, step.rule->span, guards, state});
    // A pattern tells a stuck call from a value, as `==` does, even if a model could give the call one.
    const Operator* identical = terms.signature().builtin_operator(Builtin::Identical);
    roots.push_back({Expr::application(identical, {step.after, step.after}), step.rule->span, guards});
  }
  SideConditions::Outcome outcome =
      bench.conditions.conclude(bench.kernel.state_by_graph_argument(kernel::Temporal{}, premises, std::move(roots)),
                                [&] { return undefined_calls(solver, steps); });
  reasons.insert(reasons.end(), outcome.refuted.begin(), outcome.refuted.end());
  return outcome.theorem;
}

}  // namespace doppio

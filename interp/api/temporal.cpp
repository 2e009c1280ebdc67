#include "api/temporal.h"

#include <cassert>

#include "api/limits.h"
#include "prove/temporal/refinement.h"

namespace doppio::api {
namespace {

using namespace temporal;

constexpr std::size_t kUsualStateLimit = 10'000'000;

// What keeps every method from knowing the steps of the system.
std::optional<Impasse> impasse_of(const Claim& claim, const logic::Reading& reading) {
  for (const LabelledRule& rule : claim.fairness.rules()) {
    if (!rule.axiom->executable) return Impasse{Impasse::Kind::UnrunnableRule, rule.names[0]};
  }
  if (!claim.start) return std::nullopt;
  const logic::System system = logic::read_system(reading, claim.state.sort(), {claim.start});
  if (system.style == logic::System::Style::Rules || system.moves.steps.empty()) return std::nullopt;
  return Impasse{Impasse::Kind::StepsAreActions, system.moves.steps[0].name};
}

TemporalResult attempt(const Claim& claim, Engine& engine, Knowledge& knowledge,
                       FunctionRef<void(GraphArgument&, TemporalResult&)> method) {
  TemporalResult result;
  std::optional<GraphArgument> argument;
  std::optional<Reason> limit = within_limits(engine, [&] {
    result.impasse = impasse_of(claim, argument.emplace(claim.module, engine).reading());
    try {
      if (!result.impasse) method(*argument, result);
    } catch (const UnlistedSteps& unlisted) {
      result.reasons.emplace_back(reason::UnlistedPlaces{*unlisted.rule});
    }
  });
  if (limit) result.reasons.push_back(std::move(*limit));
  assert(is_established(result.verdict) == (result.theorem != nullptr));
  // A theorem cannot record that a search took a loose sort for free. A limit here loses only the invariants.
  if (result.theorem && (!result.search || result.search->taken_as_free.empty()))
    within_limits(engine, [&] { keep_invariants(knowledge, claim, result.theorem, *argument); });
  return result;
}

void record(Deduction deduction, TemporalResult& result) {
  result.verdict = deduction.verdict;
  result.theorem = deduction.theorem;
  result.deduction = std::move(deduction);
}

}  // namespace

TemporalResult modelcheck(Claim& claim, std::optional<std::size_t> limit, Engine& engine, Knowledge& knowledge) {
  return attempt(claim, engine, knowledge, [&](GraphArgument& argument, TemporalResult& result) {
    if (claim.start && claim.parameters().empty()) {
      const FormulaId formula = claim.formulas.all(claim.formula);
      const ExplicitCheck& search = result.search.emplace(
          check_explicitly(argument, {claim.fairness, claim.formulas, claim.state, claim.start, formula},
                           limit.value_or(kUsualStateLimit)));
      result.verdict = search.verdict;
      result.theorem = search.theorem;
      const std::optional<Obstacle>& obstacle = search.result.obstacle;
      const bool is_for_deduction = obstacle && (obstacle->kind == Obstacle::Kind::Unknown ||
                                                 (obstacle->kind == Obstacle::Kind::StateLimit && !limit));
      if (!is_for_deduction || !claim.linear_formula()) return;
    }
    if (!claim.linear_formula()) {
      result.impasse = {Impasse::Kind::BranchingFormula};
      return;
    }
    SymbolicSystem system(claim, engine, knowledge);
    record(check_deductively(system, limit.value_or(kUsualSplitLimit)), result);
  });
}

TemporalResult diagram(const Claim& claim, const DiagramRequest& request, Engine& engine, Knowledge& knowledge) {
  assert(claim.linear_formula());
  return attempt(claim, engine, knowledge, [&](GraphArgument&, TemporalResult& result) {
    SymbolicSystem system(claim, engine, knowledge, request.demands, request.parameters);
    record(request.kind == DiagramKind::Fairness ? check_fairness_diagram(system, request.steps)
                                                 : check_diagrams(system, request.kind, request.diagrams),
           result);
  });
}

SequentResult prove(const sequent::Sequent& sequent, Engine& engine) {
  sequent::SequentProof proof;
  if (std::optional<Reason> limit =
          within_limits(engine, [&] { proof = prove_sequent(sequent, sequent.module, engine); }))
    proof = {.fault = sequent::SequentProof::Fault::Unfinished, .reasons = {std::move(*limit)}};
  const Verdict verdict = proof.theorem ? verdict_of(*proof.theorem) : Verdict::Unknown;
  return {verdict, std::move(proof)};
}

}  // namespace doppio::api

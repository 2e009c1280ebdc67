#include "prove/behaviour/premises.h"

#include <cassert>

#include "prove/questions.h"
#include "solve/bench.h"

namespace doppio {
namespace {

// The engine has found a way by rewriting alone.
constexpr Effort kEffort{.cases = 300, .induction = false, .counter_model = false};

}  // namespace

const Answer& Premises::ask(const Equality& equality, const std::vector<Hypothesis>& hypotheses) {
  const std::pair sides(equality.left, equality.right);
  if (const auto known = known_.find(sides); known != known_.end()) return *known->second;
  Question question{sameness(solver_, equality.left, equality.right), {}, hypotheses};
  // Nothing compares two states when the module runs. That they differ is supposed, and shown to be absurd.
  const Signature& signature = solver_.reading().terms().signature();
  if (signature.sorts().is_hidden(signature.sort_of(equality.left))) {
    const Expr differ = Expr::application(signature.builtin_operator(Builtin::Not), {question.goal});
    question.hypotheses.push_back({"the contrary", differ, {}});
    question.goal = Expr::application(signature.builtin_operator(Builtin::False));
  }
  const Answer& answer = answers_.emplace_back(solver_.ask(question, kEffort));
  if (hypotheses.empty()) known_.emplace(sides, &answer);
  return answer;
}

const Answer& Premises::rely_on(const Equality& equality, const std::vector<Hypothesis>& hypotheses) {
  const Answer& answer = ask(equality, hypotheses);
  if (answer.proved()) add_unique(theorems_, answer.theorem);
  add_unique(roots_, equality.left);
  has_gap_ |= !answer.proved();
  return answer;
}

Hypothesis Premises::suppose(const Equality& equality, Exprs bound) {
  return {"a supposition", sameness(solver_, equality.left, equality.right), std::move(bound)};
}

Answer Premises::conclude(const Exprs& roots) {
  assert(!has_gap_);
  solve::Bench& bench = solver_.bench();
  std::vector<logic::Root> evaluated;
  for (const Expr& root : roots) add_unique(roots_, root);
  for (const Expr& root : roots_) evaluated.push_back({root});
  try {
    solve::SideConditions::Outcome outcome = bench.conditions.conclude(
        bench.kernel.state_by_graph_argument(kernel::Temporal{}, theorems_, std::move(evaluated)),
        [] { return std::vector<logic::Id>(); });
    if (!outcome.theorem) return {.reasons = std::move(outcome.refuted)};
    return {.status = Answer::Status::Proved, .theorem = std::move(outcome.theorem)};
  } catch (const logic::GiveUp& stop) {
    return {.reasons = {stop.limit}};
  }
}

}  // namespace doppio

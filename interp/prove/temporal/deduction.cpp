#include "prove/temporal/deduction.h"

#include "prove/temporal/refutation.h"

namespace doppio::temporal {

StepName name_of(const SymbolicSystem& system, const Demand& demand) {
  return {system.claim().fairness.labels()[demand.label].name, demand.process};
}

StepName name_of(Abstraction& graph, ActionId action) {
  if (action == ActionId::Stutter) return {"no step"};
  const Transition& transition = graph.transition(action);
  StepName name{transition.rule->names[0]};
  for (const std::uint32_t demand : transition.meets) {
    if (name.process.empty() && !transition.variant_of) name.process = graph.system().demands()[demand].process;
  }
  return name;
}

Sketch sketch_of(Abstraction& graph, const Path& path) {
  Sketch sketch;
  for (const StateId state : path.states) sketch.nodes.push_back({graph.node(state).name, graph.node(state).region});
  for (std::size_t i = 0; i < path.actions.size(); ++i)
    sketch.edges.push_back({i, i + 1 < path.states.size() ? i + 1 : *path.loop, name_of(graph, path.actions[i])});
  return sketch;
}

Expr in_model(SymbolicSystem& system, const Case& model, const Expr& term) {
  const auto with_values = [&](const Expr& whole) {
    return replace_subterms(whole, [&](const Expr& part) {
      const auto found = std::ranges::find(model, part, &Assumption::left);
      return found == model.end() ? Expr() : found->right;
    });
  };
  return system.solver().simplify(with_values(term));
}

bool discharge(SymbolicSystem& system, const Situation& situation, const Expr& goal, FailedCondition condition,
               Deduction& deduction) {
  deduction.conditions = deduction.conditions.value_or(0) + 1;
  condition.answer = system.ask(situation, goal);
  if (condition.answer.proved()) return true;
  if (condition.answer.status == Answer::Status::Refuted) {
    const Case& model = condition.answer.counter_model;
    condition.before = in_model(system, model, situation.before ? situation.before : situation.after);
    condition.after = in_model(system, model, situation.after);
    const Exprs parameters = system.claim().parameters();
    std::ranges::copy_if(model, std::back_inserter(condition.values), [&](const Assumption& entry) {
      return entry.left.is_application() ? !system.is_enabling(entry.left) : contains(parameters, entry.left);
    });
  }
  deduction.failures.push_back(std::move(condition));
  return false;
}

void finish(SymbolicSystem& system, Deduction& deduction) {
  deduction.module = system.module();
  const bool is_complete = deduction.failures.empty() && !deduction.path && deduction.reason.empty();
  if (is_complete && !deduction.refutation) {
    deduction.verdict = Verdict::Proved;
    deduction.used = system.used();
    deduction.trusted = system.trusted();
    if (!system.is_possible(system.at_start())) {
      deduction.verdict = Verdict::Unknown;
      deduction.reason = "no state satisfies the initial condition, so no fair path leaves one";
    }
    return;
  }
  if (!deduction.refutation) deduction.refutation = refute_from_small_starts(system);
  const bool has_false_step = std::ranges::any_of(deduction.failures, [](const FailedCondition& failure) {
    return failure.answer.status == Answer::Status::Refuted;
  });
  deduction.verdict = deduction.refutation || deduction.real_start ? Verdict::Refuted
                      : has_false_step                             ? Verdict::NotInductive
                                                                   : Verdict::Unknown;
}

}  // namespace doppio::temporal

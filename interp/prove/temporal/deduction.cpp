#include "prove/temporal/deduction.h"

#include <cassert>

#include "prove/temporal/refutation.h"

namespace doppio::temporal {
namespace {

// That a path is real rests on theorems too, and a counterexample can have no provisos.
void confirm_real_path(SymbolicSystem& system, Deduction& deduction) {
  assert(deduction.path);
  Conclusion conclusion = system.conclude(deduction.path->regions());
  deduction.reasons = std::move(conclusion.reasons);
  if (conclusion.theorem) {
    for (const SideCondition& proviso : conclusion.theorem->provisos())
      deduction.reasons.emplace_back(ConditionStatus{proviso, ConditionStatus::Status::Open});
  }
  if (!deduction.reasons.empty()) deduction.real_start = {};
}

}  // namespace

std::vector<Region> Sketch::regions() const {
  std::vector<Region> all;
  for (const Node& node : nodes) all.push_back(node.region);
  return all;
}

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
  return system.adviser().simplify(with_values(term));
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

void finish(SymbolicSystem& system, const std::vector<Region>& regions, Deduction& deduction) {
  assert(deduction.path || !deduction.impasse);
  deduction.module = system.module();
  Conclusion conclusion;
  if (deduction.failures.empty() && !deduction.path && !deduction.refutation) {
    conclusion = system.conclude(regions);
    deduction.reasons = std::move(conclusion.reasons);
    if (conclusion.theorem && !system.is_possible(system.at_start())) {
      deduction.impasse = {Impasse::Kind::NoStartState};
      return;
    }
  }
  const std::vector<std::string> used = system.used();
  if (!deduction.refutation && (!conclusion.theorem || !conclusion.theorem->provisos().empty()))
    deduction.refutation = refute_from_small_starts(system);
  if (conclusion.theorem && !deduction.refutation) {
    deduction.theorem = conclusion.theorem;
    deduction.verdict = verdict_of(*conclusion.theorem);
    deduction.used = used;
    return;
  }
  if (deduction.real_start && !deduction.refutation) confirm_real_path(system, deduction);
  const bool has_false_step = std::ranges::any_of(deduction.failures, [](const FailedCondition& failure) {
    return failure.answer.status == Answer::Status::Refuted;
  });
  deduction.verdict = deduction.refutation || deduction.real_start ? Verdict::Refuted
                      : has_false_step                             ? Verdict::NotInductive
                                                                   : Verdict::Unknown;
}

}  // namespace doppio::temporal

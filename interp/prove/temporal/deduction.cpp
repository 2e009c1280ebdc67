#include "prove/temporal/deduction.h"

#include <fmt/core.h>

#include "prove/temporal/refutation.h"
#include "support/diagnostic.h"

namespace doppio::temporal {
namespace {

// A condition under which the value of `term` has the sort.
Expr has_sort(SymbolicSystem& system, const Expr& term, SortId sort) {
  budget::poll();
  const Logic& logic = system.logic();
  const Signature& signature = system.module()->signature();
  const SortOrder& sorts = signature.sorts();
  if (sorts.leq(signature.sort_of(term), sort)) return logic.truth(true);
  const SortRole role = sorts.sort(sort)->role;
  if ((role == SortRole::Nat || role == SortRole::Positive) && logic.is_number(term)) {
    const Expr least = Expr::literal(LiteralKind::Integer, role == SortRole::Nat ? "0" : "1");
    return logic.descends(RankTuple{{term}}, RankTuple{{least}}, false);
  }
  if (!term.is_application()) return logic.truth(false);
  if (has_builtin_head(term, Builtin::If)) {
    return logic.any({logic.all({term.arg(0), has_sort(system, term.arg(1), sort)}),
                      logic.all({logic.negated(term.arg(0)), has_sort(system, term.arg(2), sort)})});
  }
  Exprs ways;
  for (const Rank& rank : signature.symbol(signature.symbol_of(term)).ranks) {
    if (!sorts.leq(rank.result, sort) || rank.arguments.size() != term.args().size()) continue;
    Exprs parts;
    for (std::size_t i = 0; i < term.args().size(); ++i)
      parts.push_back(has_sort(system, term.arg(i), rank.arguments[i]));
    ways.push_back(logic.all(parts));
  }
  return logic.any(ways);
}

// Nodes hold only states that are well sorted, so a step to any other would be lost. `reached` has all the nodes that
// paths visit, or none if they are not known.
std::string why_states_may_be_ill_sorted(SymbolicSystem& system, const Sketch& reached) {
  std::vector<Region> regions;
  for (const Sketch::Node& node : reached.nodes) regions.push_back(node.region);
  if (regions.empty()) regions.push_back({system.claim().state});
  const Signature& signature = system.module()->signature();
  const SortId state = signature.sort_of(system.claim().state);
  for (const Transition& transition : system.transitions()) {
    if (transition.variant_of || signature.sorts().leq(signature.sort_of(transition.after), state)) continue;
    const Expr goal = has_sort(system, system.solver().simplify(transition.after), state);
    for (const Region& region : regions) {
      if (!system.ask(system.stepping(region, transition), goal, {.counter_model = false}).proved())
        return fmt::format("the rule {} may lead to a state that is not well sorted", quote(transition.name));
    }
  }
  return {};
}

}  // namespace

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
  const auto is_complete = [&] {
    return deduction.failures.empty() && !deduction.path && deduction.reason.empty() && !deduction.refutation;
  };
  if (is_complete()) deduction.reason = why_states_may_be_ill_sorted(system, deduction.graph);
  if (is_complete()) {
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

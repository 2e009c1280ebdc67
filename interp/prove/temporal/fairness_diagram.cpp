// The steps of deductive model checking, taken by hand. The diagram starts as the system itself: one node, with a
// loop for each rule, and no constraint of fairness.
#include "prove/temporal/diagram.h"
#include "prove/temporal/refinement.h"

namespace doppio::temporal {
namespace {

class FairnessDiagram {
 public:
  explicit FairnessDiagram(SymbolicSystem& system)
      : system_(system),
        formula_(
            system.logic().with_whole_assertions(system.claim().formulas, *system.claim().linear_formula(), formulas_)),
        partition_(system, formulas_) {
    partition_.finds_fairness = false;
    partition_.is_thorough_about_ranks = true;
  }

  Deduction run(std::span<const RefinementStep> steps) {
    for (const RefinementStep& step : steps) take(step);
    if (!deduction_.splits) {
      if (const std::optional<Path> path = partition_.find_path(partition_.starts(), negation(formula_))) {
        deduction_.path = sketch_of(partition_, *path);
        deduction_.impasse = {Impasse::Kind::FormulaMayFail};
      }
    }
    deduction_.graph = sketch_of(partition_);
    finish(system_, deduction_.graph.regions(), deduction_);
    return std::move(deduction_);
  }

 private:
  std::vector<StateId> leaves_of(const std::vector<std::size_t>& nodes) {
    std::vector<StateId> leaves;
    for (const std::size_t node : nodes)
      std::ranges::copy(partition_.leaves_of(named_[node]), std::back_inserter(leaves));
    return leaves;
  }

  void take(const RefinementStep& step) {
    switch (step.kind) {
      case RefinementStep::Kind::Split: return split(step);
      case RefinementStep::Kind::Drop: return drop(step);
      case RefinementStep::Kind::Fair: return constrain(step);
      case RefinementStep::Kind::Rank: return partition_.add_measure(step.rank);
      case RefinementStep::Kind::Refine:
        partition_.is_thorough_about_ranks = false;
        return refine(partition_, formula_, true, kUsualSplitLimit, deduction_);
    }
  }

  void split(const RefinementStep& step) {
    const StateId whole = named_[step.sources[0]];
    Exprs conditions;
    for (const Expr& condition : step.conditions)
      conditions.push_back(system_.claim().at(condition, partition_.node(whole).region.shape));
    const std::vector<StateId> parts = partition_.split_by_conditions(whole, conditions);
    for (std::size_t i = 0; i < parts.size(); ++i) partition_.node(named_.emplace_back(parts[i])).name = step.names[i];
  }

  void drop(const RefinementStep& step) {
    const std::vector<StateId> targets = leaves_of(step.targets);
    for (const StateId from : leaves_of(step.sources)) {
      partition_.steps(from);
      const Abstraction::Node node = partition_.node(from);
      for (std::size_t i = 0; i < node.targets.size(); ++i) {
        const Abstraction::Edge edge{from, node.actions[i], node.targets[i]};
        if (edge.action == ActionId::Stutter || !contains(targets, edge.to)) continue;
        const auto is_carried = [&](const EdgeLabel& label) {
          return carries(system_, label, partition_.transition(edge.action));
        };
        if ((step.labels.empty() || std::ranges::any_of(step.labels, is_carried)) &&
            discharge(system_, partition_.along(edge), system_.logic().truth(false),
                      {FailedCondition::Kind::Drop, node.name, name_of(partition_, edge.action),
                       partition_.node(edge.to).name},
                      deduction_)) {
          partition_.drop(edge);
        }
      }
    }
  }

  void constrain(const RefinementStep& step) {
    for (const StateId id : leaves_of(step.sources)) {
      const Abstraction::Node& node = partition_.node(id);
      for (const EdgeLabel& label : step.labels) {
        const std::size_t demand = demand_of(system_, label);
        if (discharge(system_, system_.inside(node.region),
                      system_.claim().at(system_.enabling(demand), node.region.shape),
                      {FailedCondition::Kind::Enabled, node.name, name_of(system_, *label.demand)}, deduction_)) {
          partition_.raise(id, demand);
        }
      }
    }
  }

  SymbolicSystem& system_;
  Formulas formulas_;
  FormulaId formula_;
  Partition partition_;
  std::vector<StateId> named_{Partition::kRoot};
  Deduction deduction_;
};

}  // namespace

Deduction check_fairness_diagram(SymbolicSystem& system, std::span<const RefinementStep> steps) {
  return FairnessDiagram(system).run(steps);
}

}  // namespace doppio::temporal

#include "prove/temporal/refinement.h"

#include <set>

#include "prove/temporal/invariant_guess.h"
#include "prove/temporal/precondition.h"
#include "prove/temporal/refutation.h"

namespace doppio::temporal {
namespace {

// A list counts by its length.
std::size_t depth_of(const Expr& shape) {
  budget::poll();
  std::size_t deepest = 0;
  for (const Expr& arg : shape.args()) deepest = std::max(deepest, 1 + depth_of(arg));
  return deepest;
}

class Refiner {
 public:
  Refiner(Partition& partition, std::size_t most_constraints)
      : partition_(partition),
        system_(partition.system()),
        formulas_(partition.formulas()),
        most_constraints_(most_constraints) {}

  // Splits what stands in the way of the path's being real, and says how many steps that took.
  std::size_t refine_along(const Path& path) {
    steps_ = 0;
    is_exact_ = true;
    for (const StateId state : path.states) decide_assertions(state);
    if (steps_ > 0) return steps_;
    const std::vector<Abstraction::Edge> edges = Abstraction::edges_of(path);
    for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) make_certain(*edge);
    if (path.loop) decide_fairness(path);
    return steps_;
  }

  // After a round with no split: whether every state of each node was seen to follow the path, fairly.
  [[nodiscard]] bool is_exact() const { return is_exact_; }

 private:
  enum class Outcome { Certain, Split, Stuck };

  bool holds(StateId id, const Expr& condition) {
    const Region& region = partition_.node(id).region;
    return contains(region.constraints, condition) || system_.shows(system_.inside(region), condition);
  }

  Outcome require(StateId id, const Expr& wanted) {
    const Expr condition = system_.simplify(wanted);
    if (holds(id, condition)) return Outcome::Certain;
    if (partition_.node(id).region.constraints.size() >= most_constraints_ ||
        holds(id, system_.logic().negated(condition)))
      return Outcome::Stuck;
    partition_.split_by_conditions(id, {condition});
    ++steps_;
    return Outcome::Split;
  }

  Outcome require(StateId id, const Precondition& precondition) {
    if (const Expr& variable = precondition.needs_constructor) {
      if (depth_of(partition_.node(id).region.shape) > most_constraints_ / 3) return Outcome::Stuck;
      partition_.split_by_patterns(id, variable, partition_.patterns_for(variable.sort()));
    } else if (precondition.needs_sign) {
      const SortOrder& sorts = system_.module()->signature().sorts();
      partition_.split_by_patterns(id, precondition.needs_sign,
                                   {Expr::literal(LiteralKind::Integer, "0"),
                                    system_.fresh_variable(sorts.sort(sorts.with_role(SortRole::Positive)))});
    } else {
      for (const Expr& condition : precondition.conditions) {
        if (const Outcome outcome = require(id, condition); outcome != Outcome::Certain) return outcome;
      }
      return precondition.is_sufficient ? Outcome::Certain : Outcome::Stuck;
    }
    ++steps_;
    return Outcome::Split;
  }

  void decide_assertions(StateId id) {
    const Abstraction::Node& node = partition_.node(id);
    for (std::size_t index = 0; index < formulas_.size() && !partition_.is_split(id); ++index) {
      const auto literal = static_cast<FormulaId>(index);
      if (formulas_[literal].connective != Connective::Holds) continue;
      const bool was_asked = node.may_hold.contains(literal) || node.may_hold.contains(negation(literal));
      if (!was_asked || !partition_.satisfies(id, literal) || !partition_.satisfies(id, negation(literal))) continue;
      const Expr assertion =
          system_.claim().at(formulas_.assertions()[formulas_[literal].assertion], node.region.shape);
      is_exact_ &= require(id, assertion) == Outcome::Split;
    }
  }

  void make_certain(const Abstraction::Edge& edge) {
    if (partition_.is_split(edge.from) || certain_.contains(edge)) return;
    if (edge.action == ActionId::Stutter) return decide_enabling(edge.from, std::nullopt);
    const Outcome outcome =
        require(edge.from, precondition_of(system_, partition_.node(edge.from).region.shape,
                                           partition_.transition(edge.action), &partition_.node(edge.to).region));
    if (outcome == Outcome::Certain) certain_.insert(edge);
    is_exact_ &= outcome == Outcome::Certain;
  }

  // The transitions that may leave the node, and meet the demand if one is given.
  std::vector<ActionId> ways_out(StateId id, std::optional<std::size_t> demand) {
    std::vector<ActionId> actions;
    for (const ActionId action : partition_.node(id).actions) {
      if (action != ActionId::Stutter && (!demand || contains(partition_.transition(action).meets, *demand)))
        add_unique(actions, action);
    }
    return actions;
  }

  // The path relies on there being no such step.
  void decide_enabling(StateId id, std::optional<std::size_t> demand) {
    const Expr& shape = partition_.node(id).region.shape;
    for (const ActionId action : partition_.is_split(id) ? std::vector<ActionId>() : ways_out(id, demand)) {
      is_exact_ = false;
      if (require(id, precondition_of(system_, shape, partition_.transition(action), nullptr)) == Outcome::Split)
        return;
    }
  }

  void decide_fairness(const Path& path) {
    const std::span<const StateId> loop = std::span(path.states).subspan(*path.loop);
    // Only some of the processes have demands here.
    is_exact_ &=
        std::ranges::all_of(system_.claim().fairness.labels(), [](const FairLabel& label) { return label.arity == 0; });
    for (std::size_t demand = 0; demand < system_.demands().size(); ++demand) {
      const auto meets = [&](ActionId action) {
        return contains(partition_.demands().of_action[index_of(action)], demand);
      };
      if (std::ranges::any_of(std::span(path.actions).subspan(*path.loop), meets)) continue;
      if (partition_.demands().strengths[demand] == Strength::Just &&
          std::ranges::any_of(loop, [&](StateId id) { return ways_out(id, demand).empty(); })) {
        continue;
      }
      for (const StateId id : loop) {
        if (contains(partition_.enabled(id), partition_.raiser_of(demand))) continue;
        decide_enabling(id, demand);
        if (steps_ == 0 && !ways_out(id, demand).empty()) raise_by_induction(id, demand);
      }
    }
  }

  void raise_by_induction(StateId id, std::size_t demand) {
    const Region& region = partition_.node(id).region;
    const Expr is_enabled = system_.claim().at(system_.enabling(demand), region.shape);
    if (!system_.ask(system_.inside(region), is_enabled, {.counter_model = false}).proved()) return;
    partition_.raise(id, demand);
    ++steps_;
  }

  Partition& partition_;
  SymbolicSystem& system_;
  const Formulas& formulas_;
  std::size_t most_constraints_;
  std::set<Abstraction::Edge> certain_;
  std::size_t steps_ = 0;
  bool is_exact_ = true;
};

Answer start_within(Partition& partition, StateId id) {
  SymbolicSystem& system = partition.system();
  return system.ask(system.into(system.at_start(), partition.node(id).region), system.logic().truth(false),
                    {.cases = 2000, .induction = false});
}

}  // namespace

void refine(Partition& partition, FormulaId formula, bool is_the_claim, std::size_t most_splits, Deduction& deduction) {
  constexpr std::size_t kMostStatesInATrial = 3000;
  SymbolicSystem& system = partition.system();
  partition.finds_fairness = true;
  partition.guess_measures();
  if (!partition.is_split(Partition::kRoot)) split_off_invariant(partition);
  // A node that has been split this often is unrolling a loop, which would not end.
  constexpr std::size_t kConstraintsInAnyNode = 12;
  Refiner refiner(partition, kConstraintsInAnyNode + most_splits / 25);
  std::vector<Case> tried;
  std::size_t& splits = deduction.splits.emplace();
  for (std::size_t round = 1;; ++round) {
    const std::optional<Path> path = partition.find_path(partition.starts(), negation(formula));
    if (!path) return;
    const std::size_t more = splits < most_splits ? refiner.refine_along(*path) : 0;
    const bool is_last = more == 0;
    const Answer start =
        is_the_claim && (is_last || std::has_single_bit(round)) ? start_within(partition, path->states[0]) : Answer();
    const bool has_start = start.status == Answer::Status::Refuted;
    const auto is_tried = [&](const Case& model) {
      return std::ranges::equal(model, start.counter_model, [](const Assumption& a, const Assumption& b) {
        return a.left == b.left && a.right == b.right;
      });
    };
    if (has_start && std::ranges::none_of(tried, is_tried)) {
      tried.push_back(start.counter_model);
      deduction.refutation = refute_in(system, start.counter_model, kMostStatesInATrial);
      if (deduction.refutation) return;
    }
    if (is_last) {
      deduction.path = sketch_of(partition, *path);
      if (splits >= most_splits) {
        deduction.impasse = {Impasse::Kind::SplitLimit};
      } else if (has_start && refiner.is_exact()) {
        deduction.real_start = in_model(system, start.counter_model, system.at_start().after);
      } else {
        deduction.impasse = {Impasse::Kind::UndecidedPath};
      }
      return;
    }
    splits += more;
  }
}

Sketch sketch_of(Partition& partition) {
  const std::vector<StateId> starts = partition.starts();
  const std::vector<StateId> nodes = partition.reachable();
  Sketch sketch;
  for (const StateId id : nodes) {
    const Structure::Steps steps = partition.steps(id);
    for (std::size_t i = 0; i < steps.targets.size(); ++i) {
      sketch.edges.push_back({sketch.nodes.size(),
                              static_cast<std::size_t>(std::ranges::find(nodes, steps.targets[i]) - nodes.begin()),
                              name_of(partition, steps.actions[i])});
    }
    sketch.nodes.push_back({partition.node(id).name, partition.node(id).region, contains(starts, id)});
  }
  return sketch;
}

Deduction check_deductively(SymbolicSystem& system, std::size_t most_splits) {
  Formulas formulas;
  const FormulaId formula =
      system.logic().with_whole_assertions(system.claim().formulas, *system.claim().linear_formula(), formulas);
  Partition partition(system, formulas);
  Deduction deduction;
  refine(partition, formula, true, most_splits, deduction);
  if (!deduction.refutation) deduction.graph = sketch_of(partition);
  finish(system, deduction.graph.regions(), deduction);
  return deduction;
}

bool can_deduce(SymbolicSystem& system, const Formulas& formulas, FormulaId formula) {
  Partition partition(system, formulas);
  Deduction deduction;
  refine(partition, formula, false, kUsualSplitLimit, deduction);
  return !deduction.path;
}

}  // namespace doppio::temporal

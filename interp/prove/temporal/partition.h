// An abstraction that starts as one node with all the states in it, and is refined by splitting nodes.
// Invariant: the nodes that have not been split cover all states. Their edges are worked out when they are first
// asked for, from those of the nodes that they were split from.
#pragma once

#include "prove/temporal/abstraction.h"

namespace doppio::temporal {

class Partition final : public Abstraction {
 public:
  Partition(SymbolicSystem& system, const Formulas& formulas);
  static constexpr StateId kRoot{};

  // One part for each condition, with the states in which it is the first to hold, and one part for the rest.
  std::vector<StateId> split_by_conditions(StateId whole, const Exprs& conditions);
  // One part for each pattern. They must cover the values of the variable, and have fresh variables.
  void split_by_patterns(StateId whole, const Expr& variable, const Exprs& patterns);
  // The patterns for the constructors of a generated sort.
  Exprs patterns_for(const Sort* sort);
  [[nodiscard]] bool is_split(StateId id) const { return !entries_[index_of(id)].parts.empty(); }
  // The unsplit nodes that a node has become.
  [[nodiscard]] std::vector<StateId> leaves_of(StateId id) const;
  // The caller has shown that the edge is never taken, or that the demand is raised throughout the node.
  void drop(const Edge& edge);
  void raise(StateId id, std::size_t demand);
  // `rank` is over the claim's state variable.
  void add_measure(const RankTuple& rank);
  // Each number in a state, and the distances that the conditions of the rules compare.
  void guess_measures();

  // The unsplit nodes that may hold a start state, and those that they reach.
  std::vector<StateId> starts();
  std::vector<StateId> reachable();
  Steps steps(StateId state) override;
  std::span<const ActionId> enabled(StateId state) override;

  // Whether the solver is asked which demands each node raises.
  bool finds_fairness = true;

 private:
  struct Candidate {
    ActionId action;
    StateId to;
    bool is_checked;
  };
  struct Entry {
    std::vector<StateId> parts{};
    std::vector<Candidate> candidates{};
    std::optional<bool> is_lively{};
    bool knows_fairness = false;
  };

  StateId add_part(StateId whole, const Substitution& narrowing, const Exprs& constraints);
  // Checks the candidates that are new, and follows their targets down to unsplit nodes.
  void update(std::vector<Candidate>& candidates, FunctionRef<Situation(ActionId)> leaving);
  Expr unfolded(const Expr& variable, std::vector<const Sort*>& enclosing);

  std::deque<Entry> entries_;
  std::vector<Candidate> starts_{{ActionId::Stutter, kRoot, false}};
};

}  // namespace doppio::temporal

// A finite graph of sets of states that the model checker can search in the place of the system.
// Invariant: each fair path of the system from a start state is a fair path here. So an edge or a truth value is
// missing only if the solver has ruled it out, and a demand is raised only if the solver has shown that it is.
#pragma once

#include <deque>
#include <map>

#include "explore/temporal/product.h"
#include "prove/temporal/symbolic_system.h"

namespace doppio::temporal {

class Abstraction : public Structure {
 public:
  struct Node {
    std::string name;
    Region region;
    std::vector<RankTuple> ranks{};  // One for each measure, over the variables of the shape.
    std::vector<StateId> targets{};
    std::vector<ActionId> actions{};
    std::vector<ActionId> enabled{};
    HashMap<FormulaId, bool> may_hold{};
  };

  // The assertions of `formulas` are about the claim's state variable.
  Abstraction(SymbolicSystem& system, const Formulas& formulas);

  StateId add_node(Node node);
  Node& node(StateId id) { return nodes_[index_of(id)]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  SymbolicSystem& system() { return system_; }
  [[nodiscard]] const Formulas& formulas() const { return formulas_; }

  static ActionId action_of(std::size_t transition) { return static_cast<ActionId>(transition + 1); }
  // Of an action that is on an edge and is not `Stutter`.
  [[nodiscard]] const Transition& transition(ActionId action) const {
    return system_.transitions()[index_of(action) - 1];
  }
  // An action for `enabled` alone, which raises one of the system's demands.
  [[nodiscard]] ActionId raiser_of(std::size_t demand) const {
    return action_of(system_.transitions().size() + demand);
  }
  // The same for a new demand of justice, which is met whenever that one is.
  ActionId add_just_twin(std::size_t demand);

  Steps steps(StateId state) override { return {node(state).targets, node(state).actions}; }
  std::span<const ActionId> enabled(StateId state) override { return node(state).enabled; }
  bool satisfies(StateId state, FormulaId literal) override;

  // A fair path from one of the starts that satisfies `formula`, and on whose loop no measure falls for ever.
  std::optional<Path> find_path(std::span<const StateId> starts, FormulaId formula);

  struct Edge {
    StateId from;
    ActionId action;
    StateId to;
    friend auto operator<=>(const Edge&, const Edge&) = default;  // NOLINT(modernize-use-nullptr): a false alarm
  };
  static std::vector<Edge> edges_of(const Path& path);
  Situation along(const Edge& edge);
  // The condition that the measure falls on the edge, or at least does not rise.
  Expr descent(const Edge& edge, const Situation& situation, std::size_t measure, bool strictly);
  bool descends(const Edge& edge, std::size_t measure, bool strictly);

  std::size_t measures = 0;
  bool is_thorough_about_ranks = false;

 private:
  bool drop_falling_arcs(FairGraph& graph, const Nodes& fair_set);

  SymbolicSystem& system_;
  const Formulas& formulas_;
  std::deque<Node> nodes_;
  std::map<std::tuple<Edge, std::size_t, bool>, bool> descents_;
};

}  // namespace doppio::temporal

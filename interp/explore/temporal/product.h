// The product of a structure with the tableau of a path formula. Its fair paths are those of the structure that
// satisfy the formula. It is built as far as a question needs.
#pragma once

#include "explore/temporal/fair_graph.h"

namespace doppio::temporal {

// Thrown by a structure that cannot go on: it is too large, or something in it is undecided.
struct Inconclusive : std::exception {};

class Product {
 public:
  Product(Structure& structure, const Formulas& formulas, FormulaId formula);

  // A short fair path from `start` that satisfies the formula. It is found as soon as the part that has been built
  // holds one, and so also in an infinite structure. For a product that has not been used.
  std::optional<Path> find_path(StateId start);
  // Whether there is such a path. All that `start` reaches is settled, so asking about every state is linear.
  bool has_path(StateId start);

  // For those who rule out cycles by other means: builds everything that the states reach, and gives their nodes.
  Nodes build_from(std::span<const StateId> starts);
  // The fair sets among the nodes from `first` on. A path that has satisfied the formula for good is in the first.
  std::vector<Nodes> fair_sets(std::size_t first = 0);
  // A short path from `root` into one of these sets and round it; nothing if it reaches none.
  // The sets are those of `loops`: this graph, or a copy of it with fewer arcs.
  std::optional<Path> path_into(NodeId root, const std::vector<Nodes>& sets, FairGraph& loops);
  FairGraph& graph() { return graph_; }
  // The node with no obligations left. It stands for no state.
  static constexpr NodeId kDone{};

 private:
  NodeId node_of(StateId state, Obligations obligations);
  void expand(NodeId node);
  void expand_oldest(std::size_t count);
  void expand_newest(std::size_t count);
  void expand_nearest(NodeId root, std::size_t count);

  Structure& structure_;
  Automaton automaton_;
  FairGraph graph_;
  std::vector<Obligations> obligations_;
  std::vector<bool> expanded_;
  std::vector<bool> has_path_;
  // Nodes by state. Most tableaux are small, and their first states have a table each.
  std::array<std::vector<NodeId>, 8> tables_;
  HashMap<std::pair<StateId, Obligations>, NodeId> others_;
  std::size_t oldest_ = 1;  // All nodes before it are expanded.
  bool reaches_done_ = false;
  std::vector<Arc> arcs_;
};

}  // namespace doppio::temporal

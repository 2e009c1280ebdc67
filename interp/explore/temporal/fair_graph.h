// Fair cycles in a graph whose nodes stand for states of a structure.
// A set of nodes is fair if it is strongly connected, and a cycle through all its arcs postpones no mark for ever
// and meets every demand. Compassion takes out the nodes that raise an unmet demand, and looks at the rest again
// (Emerson and Lei, 1987), so fairness costs passes over the graph and never makes it larger.
#pragma once

#include "explore/temporal/automaton.h"
#include "explore/temporal/structure.h"

namespace doppio::temporal {

enum class NodeId : std::uint32_t {};
using Nodes = std::vector<NodeId>;

struct Arc {
  NodeId to;
  ActionId action;
  Marks postponed;
};
struct Hop {
  NodeId from;
  Arc arc;
};
using Hops = std::vector<Hop>;

class FairGraph {
 public:
  explicit FairGraph(Structure& structure) : structure_(structure) {}

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  NodeId add_node(StateId state);
  [[nodiscard]] StateId state(NodeId node) const { return nodes_[index_of(node)].state; }
  // A node has no arcs until they are set, once.
  void set_arcs(NodeId node, std::span<const Arc> arcs);
  [[nodiscard]] std::span<const Arc> arcs(NodeId node) const {
    return {nodes_[index_of(node)].arcs, nodes_[index_of(node)].arc_count};
  }
  void drop_arcs(NodeId node, FunctionRef<bool(const Arc&)> unwanted);

  // The strongly connected components of the graph on `among`, each after those that it reaches.
  void for_each_component(std::span<const NodeId> among, FunctionRef<void(std::span<const NodeId>)> visit);
  // The largest fair sets within `among`.
  std::vector<Nodes> fair_sets(Nodes among);

  // The fewest hops from `from`, through allowed nodes, of which the last is wanted; none if there is no such way.
  [[nodiscard]] Hops shortest_way(NodeId from, FunctionRef<bool(NodeId)> allowed,
                                  FunctionRef<bool(const Arc&)> wanted) const;
  // A short fair cycle from `from` inside a fair set.
  Hops fair_cycle(NodeId from, const Nodes& fair_set);

 private:
  struct Node {
    Arc* arcs = nullptr;
    std::uint32_t arc_count = 0;
    StateId state{};
  };
  class Tally;

  Structure& structure_;
  std::vector<Node> nodes_;
  std::vector<std::vector<Arc>> blocks_;  // They never grow beyond their first capacity, so arcs do not move.
  std::vector<std::uint32_t> numbers_;    // For finding components; all zero between two searches.
};

}  // namespace doppio::temporal

#include "explore/temporal/fair_graph.h"

#include <cassert>

namespace doppio::temporal {

// What going round some nodes and arcs for ever would leave undone.
class FairGraph::Tally {
 public:
  explicit Tally(FairGraph& graph)
      : graph_(graph), demands_(graph.structure_.demands()), counts_(demands_.strengths.size()) {}

  void clear() {
    for (const std::uint32_t demand : touched_) counts_[demand] = {};
    touched_.clear();
    visits_ = 0;
    postponed_ = ~Marks{0};
    has_arc_ = false;
  }

  void take(const Arc& arc) {
    has_arc_ = true;
    postponed_ &= arc.postponed;
    if (counts_.empty()) return;
    for (const std::uint32_t demand : demands_.of_action[index_of(arc.action)]) touch(demand).met = true;
  }

  void visit(NodeId node) {
    ++visits_;
    for_each_raised(node, [&](std::uint32_t demand) {
      Count& count = touch(demand);
      if (std::exchange(count.last_visit, visits_) != visits_) ++count.raised;
    });
  }

  [[nodiscard]] bool is_accepting() const { return has_arc_ && postponed_ == 0; }
  [[nodiscard]] bool is_unmet(std::uint32_t demand) const {
    const Count& count = counts_[demand];
    return !count.met && count.raised >= (demands_.strengths[demand] == Strength::Just ? visits_ : 1);
  }
  [[nodiscard]] bool has_unmet(Strength strength) const {
    return std::ranges::any_of(
        touched_, [&](std::uint32_t demand) { return demands_.strengths[demand] == strength && is_unmet(demand); });
  }
  [[nodiscard]] bool is_fair() const {
    return is_accepting() && !has_unmet(Strength::Just) && !has_unmet(Strength::Compassionate);
  }
  [[nodiscard]] bool raises_unmet(NodeId node) const {
    bool found = false;
    for_each_raised(node, [&](std::uint32_t demand) { found |= is_unmet(demand); });
    return found;
  }

  // Whether taking the arc would do something that is still undone.
  [[nodiscard]] bool is_helped_by(const Arc& arc) const {
    if ((postponed_ & ~arc.postponed) != 0) return true;
    if (std::ranges::any_of(demands_.of_action[index_of(arc.action)],
                            [&](std::uint32_t demand) { return is_unmet(demand); })) {
      return true;
    }
    return std::ranges::any_of(touched_, [&](std::uint32_t demand) {
      if (demands_.strengths[demand] != Strength::Just || !is_unmet(demand)) return false;
      bool is_raised = false;
      for_each_raised(arc.to, [&](std::uint32_t other) { is_raised |= other == demand; });
      return !is_raised;
    });
  }

 private:
  struct Count {
    std::uint32_t raised = 0;
    std::uint32_t last_visit = 0;
    bool met = false;
  };

  Count& touch(std::uint32_t demand) {
    Count& count = counts_[demand];
    if (count.raised == 0 && !count.met) touched_.push_back(demand);
    return count;
  }

  template <class Visit>
  void for_each_raised(NodeId node, const Visit& visit) const {
    if (counts_.empty()) return;
    for (const ActionId action : graph_.structure_.enabled(graph_.state(node))) {
      for (const std::uint32_t demand : demands_.of_action[index_of(action)]) visit(demand);
    }
  }

  FairGraph& graph_;
  const Demands& demands_;
  std::vector<Count> counts_;
  std::vector<std::uint32_t> touched_;
  std::uint32_t visits_ = 0;
  Marks postponed_ = ~Marks{0};
  bool has_arc_ = false;
};

NodeId FairGraph::add_node(StateId state) {
  if (nodes_.size() >> 31 != 0) throw Stopped(StopReason::Memory);
  nodes_.push_back({.state = state});
  return static_cast<NodeId>(nodes_.size() - 1);
}

void FairGraph::set_arcs(NodeId node, std::span<const Arc> arcs) {
  constexpr std::size_t kLargestBlock = 1 << 16;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < arcs.size())
    blocks_.emplace_back().reserve(std::max(arcs.size(), std::min(8 * size(), kLargestBlock)));
  std::vector<Arc>& block = blocks_.back();
  nodes_[index_of(node)].arcs = block.data() + block.size();
  nodes_[index_of(node)].arc_count = static_cast<std::uint32_t>(arcs.size());
  block.insert(block.end(), arcs.begin(), arcs.end());
}

void FairGraph::drop_arcs(NodeId node, FunctionRef<bool(const Arc&)> unwanted) {
  Node& entry = nodes_[index_of(node)];
  entry.arc_count =
      static_cast<std::uint32_t>(std::remove_if(entry.arcs, entry.arcs + entry.arc_count, unwanted) - entry.arcs);
}

// Tarjan's algorithm. A node's number is 0 outside the search, 1 before it is met, and then its place on the stack.
// While a component is visited, its nodes are those whose numbers are at least that of its first.
void FairGraph::for_each_component(std::span<const NodeId> among, FunctionRef<void(std::span<const NodeId>)> visit) {
  constexpr std::uint32_t kWaiting = 1;
  constexpr std::uint32_t kFirstPlace = 2;
  struct Call {
    NodeId node;
    std::uint32_t next_arc;
    std::uint32_t lowest;
  };
  numbers_.resize(size());
  for (const NodeId node : among) numbers_[index_of(node)] = kWaiting;
  Nodes stack;
  std::vector<Call> calls;
  const auto enter = [&](NodeId node) {
    budget::poll();
    calls.push_back({node, 0, numbers_[index_of(node)] = kFirstPlace + static_cast<std::uint32_t>(stack.size())});
    stack.push_back(node);
  };
  for (const NodeId root : among) {
    if (numbers_[index_of(root)] == kWaiting) enter(root);
    while (!calls.empty()) {
      Call& call = calls.back();
      if (const std::span<const Arc> out = arcs(call.node); call.next_arc < out.size()) {
        const NodeId to = out[call.next_arc++].to;
        const std::uint32_t number = numbers_[index_of(to)];
        if (number >= kFirstPlace) call.lowest = std::min(call.lowest, number);
        if (number == kWaiting) enter(to);
        continue;
      }
      const Call finished = call;
      calls.pop_back();
      if (finished.lowest < numbers_[index_of(finished.node)]) {
        calls.back().lowest = std::min(calls.back().lowest, finished.lowest);
        continue;
      }
      const std::span<const NodeId> component = std::span(stack).subspan(finished.lowest - kFirstPlace);
      visit(component);
      for (const NodeId node : component) numbers_[index_of(node)] = 0;
      stack.resize(stack.size() - component.size());
    }
  }
}

std::vector<Nodes> FairGraph::fair_sets(Nodes among) {
  std::vector<Nodes> found;
  Tally tally(*this);
  while (!among.empty()) {
    Nodes again;
    for_each_component(among, [&](std::span<const NodeId> component) {
      const std::uint32_t first = numbers_[index_of(component[0])];
      tally.clear();
      for (const NodeId node : component) {
        for (const Arc& arc : arcs(node)) {
          if (numbers_[index_of(arc.to)] >= first) tally.take(arc);
        }
      }
      if (!tally.is_accepting()) return;
      for (const NodeId node : component) tally.visit(node);
      if (tally.has_unmet(Strength::Just)) return;
      if (tally.has_unmet(Strength::Compassionate)) {
        std::ranges::copy_if(component, std::back_inserter(again),
                             [&](NodeId node) { return !tally.raises_unmet(node); });
      } else {
        found.emplace_back(component.begin(), component.end());
      }
    });
    among = std::move(again);
  }
  return found;
}

Hops FairGraph::shortest_way(NodeId from, FunctionRef<bool(NodeId)> allowed,
                             FunctionRef<bool(const Arc&)> wanted) const {
  struct Arrival {
    NodeId node;
    std::uint32_t previous;
    const Arc* arc;
  };
  std::vector<Arrival> queue{{from, 0, nullptr}};
  std::vector<bool> seen(size());
  seen[index_of(from)] = true;
  for (std::uint32_t next = 0; next < queue.size(); ++next) {
    budget::poll();
    for (const Arc& arc : arcs(queue[next].node)) {
      if (!allowed(arc.to)) continue;
      if (wanted(arc)) {
        Hops way{{queue[next].node, arc}};
        for (std::uint32_t at = next; at != 0; at = queue[at].previous)
          way.push_back({queue[queue[at].previous].node, *queue[at].arc});
        std::ranges::reverse(way);
        return way;
      }
      if (!seen[index_of(arc.to)]) queue.push_back({arc.to, next, &arc});
      seen[index_of(arc.to)] = true;
    }
  }
  return {};
}

Hops FairGraph::fair_cycle(NodeId from, const Nodes& fair_set) {
  std::vector<bool> inside(size());
  Marks ever_postponed = 0;
  for (const NodeId node : fair_set) inside[index_of(node)] = true;
  for (const NodeId node : fair_set) {
    for (const Arc& arc : arcs(node)) ever_postponed |= inside[index_of(arc.to)] ? arc.postponed : 0;
  }
  Tally tally(*this);
  tally.take({from, ActionId::Stutter, ever_postponed});
  tally.visit(from);
  Hops cycle;
  for (NodeId at = from; cycle.empty() || at != from || !tally.is_fair(); at = cycle.back().arc.to) {
    const bool going_home = tally.is_fair();
    const Hops way = shortest_way(
        at, [&](NodeId node) -> bool { return inside[index_of(node)]; },
        [&](const Arc& arc) { return going_home ? arc.to == from : tally.is_helped_by(arc); });
    assert(!way.empty() && "a fair set has a way to do all that is undone");
    for (const Hop& hop : way) {
      tally.take(hop.arc);
      tally.visit(hop.arc.to);
      cycle.push_back(hop);
    }
  }
  return cycle;
}

}  // namespace doppio::temporal

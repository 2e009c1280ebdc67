#include "explore/temporal/product.h"

namespace doppio::temporal {
namespace {

// The same infinite path, written with a loop that repeats nothing and starts as early as it can.
void tighten(Path& path) {
  const auto same = [&](std::size_t a, std::size_t b) {
    return path.states[a] == path.states[b] && path.actions[a] == path.actions[b];
  };
  std::size_t& loop = *path.loop;
  std::size_t end = path.states.size();
  const auto has_period = [&](std::size_t period) {
    if ((end - loop) % period != 0) return false;
    for (std::size_t i = loop + period; i < end; ++i) {
      if (!same(i, i - period)) return false;
    }
    return true;
  };
  std::size_t period = 1;
  while (!has_period(period)) ++period;
  for (end = loop + period; loop > 0 && same(loop - 1, end - 1); --end) --loop;
  path.states.resize(end);
  path.actions.resize(end);
}

}  // namespace

Product::Product(Structure& structure, const Formulas& formulas, FormulaId formula)
    : structure_(structure),
      automaton_(formulas, formula),
      graph_(structure),
      obligations_{Obligations::Done},
      expanded_{true},
      has_path_{true} {
  graph_.add_node({});
}

NodeId Product::node_of(StateId state, Obligations obligations) {
  NodeId* node = nullptr;
  if (index_of(obligations) < tables_.size()) {
    std::vector<NodeId>& table = tables_[index_of(obligations)];
    if (index_of(state) >= table.size()) table.resize(index_of(state) + index_of(state) / 8 + 1, kDone);
    node = &table[index_of(state)];
  } else {
    node = &others_[{state, obligations}];
  }
  if (*node == kDone) {
    *node = graph_.add_node(state);
    obligations_.push_back(obligations);
    expanded_.push_back(false);
  }
  return *node;
}

void Product::expand(NodeId node) {
  budget::poll();
  const StateId state = graph_.state(node);
  const std::span<const Move> moves = automaton_.moves(
      obligations_[index_of(node)], [&](FormulaId literal) { return structure_.satisfies(state, literal); });
  arcs_.clear();
  for (const Move& move : moves) {
    if (move.to == Obligations::Done) {
      arcs_.push_back({kDone, ActionId::Stutter, 0});
      reaches_done_ = true;
      continue;
    }
    const Structure::Steps steps = structure_.steps(state);
    for (std::size_t i = 0; i < steps.targets.size(); ++i)
      arcs_.push_back({node_of(steps.targets[i], move.to), steps.actions[i], move.postponed});
  }
  graph_.set_arcs(node, arcs_);
  expanded_[index_of(node)] = true;
}

void Product::expand_oldest(std::size_t count) {
  for (; oldest_ < graph_.size() && count > 0 && !reaches_done_; ++oldest_, --count) {
    if (!expanded_[oldest_]) expand(static_cast<NodeId>(oldest_));
  }
}

void Product::expand_newest(std::size_t count) {
  Nodes stack;
  for (std::size_t known = std::max(oldest_, graph_.size() - 1); count > 0 && !reaches_done_; --count) {
    for (; known < graph_.size(); ++known) {
      if (!expanded_[known]) stack.push_back(static_cast<NodeId>(known));
    }
    if (stack.empty()) return;
    expand(stack.back());
    stack.pop_back();
  }
}

void Product::expand_nearest(NodeId root, std::size_t count) {
  Nodes queue{root};
  std::vector<bool> seen;
  for (std::size_t next = 0; next < queue.size() && queue[next] != kDone && count > 0; ++next) {
    if (!expanded_[index_of(queue[next])]) {
      expand(queue[next]);
      --count;
    }
    seen.resize(graph_.size());
    for (const Arc& arc : graph_.arcs(queue[next])) {
      if (!seen[index_of(arc.to)]) queue.push_back(arc.to);
      seen[index_of(arc.to)] = true;
    }
  }
}

std::vector<Nodes> Product::fair_sets(std::size_t first) {
  Nodes candidates;
  for (std::size_t node = first; node < graph_.size(); ++node) {
    if (!graph_.arcs(static_cast<NodeId>(node)).empty() && automaton_.is_recurrent(obligations_[node]))
      candidates.push_back(static_cast<NodeId>(node));
  }
  std::vector<Nodes> sets = graph_.fair_sets(std::move(candidates));
  if (reaches_done_) sets.insert(sets.begin(), {kDone});
  return sets;
}

std::optional<Path> Product::path_into(NodeId root, const std::vector<Nodes>& sets, FairGraph& loops) {
  std::vector<bool> is_goal(graph_.size());
  for (const Nodes& set : sets) {
    for (const NodeId node : set) is_goal[index_of(node)] = true;
  }
  Hops hops;
  if (!is_goal[index_of(root)]) {
    hops = graph_.shortest_way(
        root, [](NodeId) { return true; }, [&](const Arc& arc) -> bool { return is_goal[index_of(arc.to)]; });
    if (hops.empty()) return std::nullopt;
  }
  Path path;
  if (const NodeId entry = hops.empty() ? root : hops.back().arc.to; entry != kDone) {
    path.loop = hops.size();
    const Nodes& set = *std::ranges::find_if(sets, [&](const Nodes& nodes) { return contains(nodes, entry); });
    std::ranges::copy(loops.fair_cycle(entry, set), std::back_inserter(hops));
  }
  for (const Hop& hop : hops) {
    path.states.push_back(graph_.state(hop.from));
    if (hop.arc.to != kDone) path.actions.push_back(hop.arc.action);
  }
  if (path.loop) tighten(path);
  return path;
}

// Breadth first, so that no branch can swallow the search, with a few dives for cycles that lie deep.
// The rounds grow fourfold, so that all searches for cycles together cost little more than the last.
std::optional<Path> Product::find_path(StateId start) {
  constexpr std::size_t kFirstRound = 256;
  constexpr std::size_t kLongestDive = 2048;
  constexpr std::size_t kShorteningEffort = 5000;
  const NodeId root = node_of(start, automaton_.start());
  for (std::size_t round = kFirstRound;; round *= 4) {
    try {
      expand_oldest(round);
      expand_newest(std::min(round, kLongestDive));
    } catch (const Inconclusive&) {
      // A path among the states that are decided is a path all the same.
      if (fair_sets().empty()) throw;
      break;
    }
    if (!fair_sets().empty()) break;
    if (oldest_ == graph_.size()) return std::nullopt;
  }
  try {
    expand_nearest(root, kShorteningEffort);
  } catch (const Inconclusive&) {
    // It only stays longer than it might.
  }
  return path_into(root, fair_sets(), graph_);
}

Nodes Product::build_from(std::span<const StateId> starts) {
  Nodes roots;
  for (const StateId start : starts) roots.push_back(node_of(start, automaton_.start()));
  for (; oldest_ < graph_.size(); ++oldest_) {
    if (!expanded_[oldest_]) expand(static_cast<NodeId>(oldest_));
  }
  return roots;
}

bool Product::has_path(StateId start) {
  const NodeId root = build_from({&start, 1})[0];
  if (const std::size_t first = has_path_.size(); first < graph_.size()) {
    has_path_.resize(graph_.size());
    for (const Nodes& set : fair_sets(first)) {
      for (const NodeId node : set) has_path_[index_of(node)] = true;
    }
    Nodes fresh;
    for (std::size_t node = first; node < graph_.size(); ++node) fresh.push_back(static_cast<NodeId>(node));
    const auto leads_on = [&](NodeId node) {
      return has_path_[index_of(node)] || std::ranges::any_of(graph_.arcs(node), [&](const Arc& arc) -> bool {
               return has_path_[index_of(arc.to)];
             });
    };
    graph_.for_each_component(fresh, [&](std::span<const NodeId> component) {
      if (std::ranges::none_of(component, leads_on)) return;
      for (const NodeId node : component) has_path_[index_of(node)] = true;
    });
  }
  return has_path_[index_of(root)];
}

}  // namespace doppio::temporal

#include "prove/temporal/abstraction.h"

namespace doppio::temporal {

Abstraction::Abstraction(SymbolicSystem& system, const Formulas& formulas) : system_(system), formulas_(formulas) {
  for (const Transition& transition : system.transitions()) demands_.of_action.push_back(transition.meets);
  for (const Demand& demand : system.demands()) {
    demands_.of_action.push_back({static_cast<std::uint32_t>(demands_.strengths.size())});
    demands_.strengths.push_back(system.claim().fairness.labels()[demand.label].strength);
  }
}

StateId Abstraction::add_node(Node node) {
  nodes_.push_back(std::move(node));
  return static_cast<StateId>(nodes_.size() - 1);
}

ActionId Abstraction::add_just_twin(std::size_t demand) {
  const auto twin = static_cast<std::uint32_t>(demands_.strengths.size());
  demands_.strengths.push_back(Strength::Just);
  for (std::size_t index = 0; index < system_.transitions().size(); ++index) {
    if (contains(system_.transitions()[index].meets, demand))
      demands_.of_action[index_of(action_of(index))].push_back(twin);
  }
  demands_.of_action.push_back({twin});
  return static_cast<ActionId>(demands_.of_action.size() - 1);
}

bool Abstraction::satisfies(StateId state, FormulaId literal) {
  Node& here = node(state);
  if (const auto known = here.may_hold.find(literal); known != here.may_hold.end()) return known->second;
  const Expr opposite = system_.claim().at(system_.logic().as_term(formulas_, negation(literal)), here.region.shape);
  return here.may_hold[literal] = !system_.shows(system_.inside(here.region), opposite);
}

std::vector<Abstraction::Edge> Abstraction::edges_of(const Path& path) {
  std::vector<Edge> edges;
  for (std::size_t i = 0; i < path.actions.size(); ++i)
    edges.push_back({path.states[i], path.actions[i], path.states[i + 1 < path.states.size() ? i + 1 : *path.loop]});
  return edges;
}

Situation Abstraction::along(const Edge& edge) {
  return system_.into(system_.stepping(node(edge.from).region, transition(edge.action)), node(edge.to).region);
}

Expr Abstraction::descent(const Edge& edge, const Situation& situation, std::size_t measure, bool strictly) {
  const RankTuple earlier = substitute(node(edge.from).ranks[measure], situation.source);
  const RankTuple later = substitute(node(edge.to).ranks[measure], situation.target);
  if (earlier.empty() || earlier.size() != later.size()) return system_.logic().truth(false);
  const bool is_unchanged = std::ranges::equal(earlier, later, [](const RankTerm& a, const RankTerm& b) {
    return a.plus == b.plus && static_cast<bool>(a.minus) == static_cast<bool>(b.minus) &&
           (!a.minus || a.minus == b.minus);
  });
  return is_unchanged ? system_.logic().truth(!strictly) : system_.logic().descends(earlier, later, strictly);
}

bool Abstraction::descends(const Edge& edge, std::size_t measure, bool strictly) {
  if (edge.action == ActionId::Stutter) return !strictly;
  const std::tuple key(edge, measure, strictly);
  if (const auto known = descents_.find(key); known != descents_.end()) return known->second;
  const Situation situation = along(edge);
  const Expr goal = descent(edge, situation, measure, strictly);
  return descents_[key] =
             has_builtin_head(goal, Builtin::True) ||
             (is_thorough_about_ranks ? system_.ask(situation, goal, {.counter_model = false}).proved()
                                      : !has_builtin_head(goal, Builtin::False) && system_.shows(situation, goal));
}

// If a measure rises nowhere in the set, a path that stays there takes the arcs on which it falls finitely often.
bool Abstraction::drop_falling_arcs(FairGraph& graph, const Nodes& fair_set) {
  const HashSet<NodeId> inside(fair_set.begin(), fair_set.end());
  bool dropped = false;
  for (std::size_t measure = 0; measure < measures && !dropped; ++measure) {
    const auto descends_on = [&](NodeId from, const Arc& arc, bool strictly) {
      return descends({graph.state(from), arc.action, graph.state(arc.to)}, measure, strictly);
    };
    const auto may_rise_from = [&](NodeId from) {
      return std::ranges::any_of(
          graph.arcs(from), [&](const Arc& arc) { return inside.contains(arc.to) && !descends_on(from, arc, false); });
    };
    if (std::ranges::any_of(fair_set, may_rise_from)) continue;
    for (const NodeId from : fair_set) {
      const std::size_t before = graph.arcs(from).size();
      graph.drop_arcs(from, [&](const Arc& arc) { return inside.contains(arc.to) && descends_on(from, arc, true); });
      dropped |= graph.arcs(from).size() < before;
    }
  }
  return dropped;
}

std::optional<Path> Abstraction::find_path(std::span<const StateId> starts, FormulaId formula) {
  Product product(*this, formulas_, formula);
  const Nodes roots = product.build_from(starts);
  // An arc that cannot be taken for ever can still lead to a loop, so the loops are looked for in a copy.
  Product loops(*this, formulas_, formula);
  loops.build_from(starts);
  std::vector<Nodes> sets;
  for (bool dropped = true; std::exchange(dropped, false);) {
    sets = loops.fair_sets();
    for (const Nodes& set : sets) dropped |= drop_falling_arcs(loops.graph(), set);
  }
  std::optional<Path> shortest;
  for (const NodeId root : sets.empty() ? Nodes() : roots) {
    std::optional<Path> path = product.path_into(root, sets, loops.graph());
    if (path && (!shortest || path->states.size() < shortest->states.size())) shortest = std::move(path);
  }
  return shortest;
}

}  // namespace doppio::temporal

// The local conditions of a diagram go to the solver. They make it an abstraction of the system, and what remains of
// the claim is then a question for the model checker.
#include "prove/temporal/diagram.h"
#include "prove/temporal/refinement.h"

namespace doppio::temporal {
namespace {

using Kind = FailedCondition::Kind;
using Line = Diagram::Line;

// What the local conditions establish of one node.
struct Outline {
  std::vector<std::vector<std::size_t>> targets;  // For each transition.
  std::vector<ActionId> enabled;
};

class DiagramCheck {
 public:
  DiagramCheck(SymbolicSystem& system, DiagramKind kind, std::span<const Diagram> diagrams)
      : system_(system),
        claim_(system.claim()),
        logic_(system.logic()),
        kind_(kind),
        diagrams_(diagrams),
        graph_(system, formulas_) {
    graph_.measures = diagrams.size();
    graph_.is_thorough_about_ranks = true;
  }

  Deduction run() {
    const bool is_general = kind_ == DiagramKind::Generalised || kind_ == DiagramKind::Modular;
    std::vector<std::vector<std::size_t>> entries;
    for (const Diagram& diagram : diagrams_) {
      entries.push_back(is_general ? check_start(diagram) : check_classical(diagram));
      std::vector<Outline>& outlines = outlines_.emplace_back(diagram.nodes.size());
      for (const std::size_t node : diagram.leaves()) outlines[node] = check_node(diagram, node);
    }
    if (deduction_.failures.empty() && kind_ != DiagramKind::Invariance) {
      build_graph(entries);
      if (is_general) {
        check_language();
      } else {
        const auto is_terminal = [&](const Tuple& tuple) { return diagrams_[0].nodes[tuple[0]].is_terminal; };
        check_globally(formulas_.eventually(node_set(is_terminal)), {Impasse::Kind::NoTerminalNode});
      }
    }
    finish(system_, reachable_regions(is_general), deduction_);
    return std::move(deduction_);
  }

 private:
  using Tuple = std::vector<std::size_t>;  // One node of each diagram.

  [[nodiscard]] Region region_of(const Diagram& diagram, std::size_t node) const {
    return {claim_.state, diagram.assertions_of(node)};
  }
  [[nodiscard]] std::string name_in(const Diagram& diagram, std::size_t node) const {
    return (diagrams_.size() > 1 ? diagram.name + "." : "") + diagram.nodes[node].name;
  }
  [[nodiscard]] Expr is_in(const Diagram& diagram, const std::vector<std::size_t>& nodes, const Expr& state) const {
    Exprs ways;
    for (const std::size_t node : nodes) ways.push_back(claim_.at(logic_.all(diagram.assertions_of(node)), state));
    return logic_.any(ways);
  }

  // The nodes hold all reachable states only if every path starts in them and has to stay there.
  [[nodiscard]] std::vector<Region> reachable_regions(bool is_general) const {
    const auto starts_every_path = [&] {
      return kind_ == DiagramKind::Invariance &&
             as_classical(claim_.formulas, *claim_.linear_formula(), Connective::Release)->trigger == FormulaId::True;
    };
    if (diagrams_.empty() || std::ranges::any_of(diagrams_[0].nodes, &Diagram::Node::is_terminal) ||
        !(is_general || starts_every_path()))
      return {{claim_.state}};
    std::vector<Region> regions;
    for (const std::size_t node : diagrams_[0].leaves()) regions.push_back(region_of(diagrams_[0], node));
    return regions;
  }

  // That the state afterwards is in one of the nodes.
  void check_arrival(const Diagram& diagram, const Situation& situation, const std::vector<std::size_t>& nodes,
                     FailedCondition condition) {
    if (discharge(system_, situation, is_in(diagram, nodes, situation.after), std::move(condition), deduction_)) return;
    FailedCondition& failure = deduction_.failures.back();
    for (const std::size_t node : failure.after ? diagram.leaves() : std::vector<std::size_t>()) {
      const Expr holds = in_model(system_, failure.answer.counter_model, is_in(diagram, {node}, situation.after));
      if (has_builtin_head(holds, Builtin::True)) failure.reached.push_back(diagram.nodes[node].name);
    }
  }

  std::vector<std::size_t> check_start(const Diagram& diagram) {
    std::vector<std::size_t> initial = diagram.leaves();
    if (std::ranges::any_of(diagram.nodes, &Diagram::Node::is_initial))
      std::erase_if(initial, [&](std::size_t node) { return !diagram.nodes[node].is_initial; });
    check_arrival(diagram, system_.at_start(), initial, {Kind::Start, diagram.name});
    std::erase_if(initial, [&](std::size_t node) {
      return !system_.is_possible(system_.into(system_.at_start(), region_of(diagram, node)));
    });
    return initial;
  }

  std::vector<std::size_t> check_classical(const Diagram& diagram) {
    const bool is_invariance = kind_ == DiagramKind::Invariance;
    const ClassicalFormula formula = *as_classical(claim_.formulas, *claim_.linear_formula(),
                                                   is_invariance ? Connective::Release : Connective::Until);
    const auto term = [&](FormulaId id) { return logic_.as_term(claim_.formulas, id); };
    Situation entry = formula.is_about_every_state ? system_.inside({claim_.state}) : system_.at_start();
    entry.assumptions.push_back(claim_.at(term(formula.trigger), entry.after));
    check_arrival(diagram, entry, diagram.leaves(),
                  {.kind = Kind::Start,
                   .node = diagram.name,
                   .assertion = formula.is_about_every_state ? term(formula.trigger) : Expr()});
    for (const std::size_t node : diagram.leaves()) {
      const bool is_terminal = diagram.nodes[node].is_terminal;
      std::vector<FormulaId> needed;
      if (is_terminal || is_invariance) needed.push_back(formula.right);
      if (is_terminal == is_invariance && formula.left != FormulaId::True) needed.push_back(formula.left);
      for (const FormulaId id : needed) {
        discharge(system_, system_.inside(region_of(diagram, node)), term(id),
                  {.kind = Kind::Assertion, .node = name_in(diagram, node), .assertion = term(id)}, deduction_);
      }
    }
    return diagram.leaves();
  }

  // A helpful step has to follow its edges. Any other may also stay.
  [[nodiscard]] std::vector<std::size_t> targets_of(const Diagram& diagram, std::size_t node,
                                                    const Transition& transition) const {
    std::vector<std::size_t> helped;
    std::vector<std::size_t> others{node};
    for (const Diagram::Edge& edge : diagram.edges) {
      if (edge.from == node && (!edge.label || carries(system_, *edge.label, transition)))
        add_unique(edge.line == Line::Single ? others : helped, edge.to);
    }
    return helped.empty() ? others : helped;
  }

  Outline check_node(const Diagram& diagram, std::size_t node) {
    Outline outline{std::vector<std::vector<std::size_t>>(system_.transitions().size()), {}};
    if (diagram.nodes[node].is_terminal) return outline;
    const Region region = region_of(diagram, node);
    for (std::size_t index = 0; index < system_.transitions().size(); ++index) {
      const Transition& transition = system_.transitions()[index];
      outline.targets[index] = targets_of(diagram, node, transition);
      if (transition.variant_of) continue;
      FailedCondition condition{Kind::Step, name_in(diagram, node), name_of(graph_, Abstraction::action_of(index))};
      for (const Diagram::Edge& edge : diagram.edges) {
        if (edge.from == node && edge.line != Line::Single && carries(system_, *edge.label, transition))
          condition.edge_keyword = edge.line == Line::Double ? "double" : "solid";
      }
      check_arrival(diagram, system_.stepping(region, transition), outline.targets[index], std::move(condition));
    }
    std::vector<std::size_t> helpful;
    for (const Diagram::Edge& edge : diagram.edges) {
      if (edge.from != node || edge.line == Line::Single || contains(helpful, demand_of(system_, *edge.label)))
        continue;
      const std::size_t demand = helpful.emplace_back(demand_of(system_, *edge.label));
      if (discharge(system_, system_.inside(region), system_.enabling(demand),
                    {Kind::Enabled, name_in(diagram, node), name_of(system_, system_.demands()[demand])}, deduction_)) {
        outline.enabled.push_back(graph_.raiser_of(demand));
      } else if (edge.line == Line::Solid && is_enabled_again_and_again(region, demand)) {
        deduction_.failures.pop_back();
        outline.enabled.push_back(graph_.add_just_twin(demand));
      }
    }
    return outline;
  }

  // Then a path that stays in the region for ever takes the step, as if it were just and always enabled there.
  bool is_enabled_again_and_again(const Region& region, std::size_t demand) {
    Formulas formulas;
    const FormulaId escape =
        formulas.assertion(logic_.any({logic_.negated(logic_.all(region.constraints)), system_.enabling(demand)}));
    return can_deduce(system_, formulas, formulas.always(formulas.eventually(escape)));
  }

  // The nodes of the intersection with one of `choices` from each diagram, but for those that are seen to be empty.
  std::vector<StateId> nodes_among(const std::vector<std::vector<std::size_t>>& choices) {
    std::vector<Tuple> tuples{{}};
    for (const std::vector<std::size_t>& nodes : choices) {
      for (const Tuple& tuple : std::exchange(tuples, {})) {
        budget::poll();
        for (const std::size_t node : nodes) tuples.emplace_back(tuple).push_back(node);
      }
    }
    std::vector<StateId> found;
    for (const Tuple& tuple : tuples) {
      if (!known_.contains(tuple)) known_[tuple] = add_node(tuple);
      if (const std::optional<StateId> id = known_[tuple]) found.push_back(*id);
    }
    return found;
  }

  std::optional<StateId> add_node(const Tuple& tuple) {
    Abstraction::Node node{"", {claim_.state}};
    for (std::size_t i = 0; i < tuple.size(); ++i) {
      node.name += (i > 0 ? " & " : "") + name_in(diagrams_[i], tuple[i]);
      std::ranges::copy(diagrams_[i].assertions_of(tuple[i]), std::back_inserter(node.region.constraints));
      std::ranges::copy(outlines_[i][tuple[i]].enabled, std::back_inserter(node.enabled));
      node.ranks.push_back(diagrams_[i].nodes[tuple[i]].rank);
    }
    if (tuple.size() > 1 && !system_.is_possible(system_.inside(node.region))) return std::nullopt;
    tuples_.push_back(tuple);
    return graph_.add_node(std::move(node));
  }

  void build_graph(const std::vector<std::vector<std::size_t>>& entries) {
    starts_ = nodes_among(entries);
    for (std::size_t next = 0; next < graph_.size(); ++next) {
      const auto from = static_cast<StateId>(next);
      const Tuple tuple = tuples_[next];
      Abstraction::Node& node = graph_.node(from);
      const auto add_edge = [&](ActionId action, StateId to) {
        node.actions.push_back(action);
        node.targets.push_back(to);
      };
      for (std::size_t index = 0; index < system_.transitions().size(); ++index) {
        std::vector<std::vector<std::size_t>> choices;
        for (std::size_t i = 0; i < tuple.size(); ++i) choices.push_back(outlines_[i][tuple[i]].targets[index]);
        const ActionId action = Abstraction::action_of(index);
        for (const StateId to : nodes_among(choices)) {
          if (system_.is_possible(graph_.along({from, action, to}))) add_edge(action, to);
        }
      }
      if (node.enabled.empty() && !system_.shows(system_.inside(node.region), system_.liveliness()))
        add_edge(ActionId::Stutter, from);
    }
  }

  // An assertion that holds exactly in the chosen nodes.
  FormulaId node_set(FunctionRef<bool(const Tuple&)> is_chosen) {
    const FormulaId set = formulas_.assertion(system_.fresh_variable(logic_.truth(true).op()->result));
    for (std::size_t index = 0; index < tuples_.size(); ++index) {
      auto& may_hold = graph_.node(static_cast<StateId>(index)).may_hold;
      may_hold[set] = is_chosen(tuples_[index]);
      may_hold[negation(set)] = !is_chosen(tuples_[index]);
    }
    return set;
  }

  void check_language() {
    for (std::size_t i = 0; i < diagrams_.size(); ++i) {
      for (const Diagram::Acceptance& acceptance : diagrams_[i].acceptances) {
        const FormulaId set = node_set([&](const Tuple& tuple) { return contains(acceptance.nodes, tuple[i]); });
        if (!check_globally(formulas_.always(formulas_.eventually(set)),
                            {Impasse::Kind::NotAccepted, std::string(acceptance.span.text())})) {
          return;
        }
      }
    }
    check_globally(logic_.with_whole_assertions(claim_.formulas, *claim_.linear_formula(), formulas_),
                   {Impasse::Kind::FormulaMayFail});
  }

  bool check_globally(FormulaId formula, Impasse impasse) {
    const std::optional<Path> path = graph_.find_path(starts_, negation(formula));
    if (!path) return true;
    deduction_.path = sketch_of(graph_, *path);
    deduction_.impasse = std::move(impasse);
    for (std::size_t measure = 0; path->loop && measure < diagrams_.size(); ++measure) explain_rank(*path, measure);
    return false;
  }

  // Why a rank does not rule the loop out: it rises on some edge between its nodes, or falls on none of its own.
  void explain_rank(const Path& path, std::size_t measure) {
    const std::span<const StateId> loop = std::span(path.states).subspan(*path.loop);
    if (std::ranges::any_of(loop, [&](StateId id) { return graph_.node(id).ranks[measure].empty(); })) return;
    const auto fails = [&](const Abstraction::Edge& edge, bool strictly) {
      if (edge.action == ActionId::Stutter || graph_.descends(edge, measure, strictly)) return false;
      const Situation situation = graph_.along(edge);
      return !discharge(system_, situation, graph_.descent(edge, situation, measure, strictly),
                        {strictly ? Kind::RankStays : Kind::RankRises, graph_.node(edge.from).name,
                         name_of(graph_, edge.action), graph_.node(edge.to).name},
                        deduction_);
    };
    for (const StateId from : loop) {
      const Structure::Steps steps = graph_.steps(from);
      for (std::size_t i = 0; i < steps.targets.size(); ++i) {
        if (contains(loop, steps.targets[i]) && fails({from, steps.actions[i], steps.targets[i]}, false)) return;
      }
    }
    const std::vector<Abstraction::Edge> edges = Abstraction::edges_of(path);
    for (const Abstraction::Edge& edge : std::span(edges).subspan(*path.loop)) fails(edge, true);
  }

  SymbolicSystem& system_;
  const Claim& claim_;
  const Logic& logic_;
  DiagramKind kind_;
  std::span<const Diagram> diagrams_;
  Formulas formulas_;
  Abstraction graph_;
  std::vector<std::vector<Outline>> outlines_;
  std::vector<Tuple> tuples_;
  HashMap<Tuple, std::optional<StateId>> known_;
  std::vector<StateId> starts_;
  Deduction deduction_;
};

}  // namespace

Deduction check_diagrams(SymbolicSystem& system, DiagramKind kind, std::span<const Diagram> diagrams) {
  return DiagramCheck(system, kind, diagrams).run();
}

}  // namespace doppio::temporal

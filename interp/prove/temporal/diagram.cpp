// What can be seen of a diagram without the solver.
#include "prove/temporal/diagram.h"

#include <fmt/format.h>

#include "support/diagnostic.h"

namespace doppio::temporal {
namespace {

using Line = Diagram::Line;

void check_edge(const Claim& claim, DiagramKind kind, const Diagram& diagram, const Diagram::Edge& edge) {
  const std::string source = quote(diagram.nodes[edge.from].name);
  if (diagram.nodes[edge.from].is_terminal)
    throw Error(edge.span, fmt::format("no edge may leave the terminal node {}", source));
  if (edge.line == Line::Single) return;
  if (kind == DiagramKind::Invariance) throw Error(edge.span, "an invariance diagram has only single edges");
  if (!edge.label) throw Error(edge.span, "a double or solid edge needs the label of its helpful rule");
  const EdgeLabel& label = *edge.label;
  const Strength strength = claim.fairness.labels()[label.demand->label].strength;
  if (edge.line == Line::Solid && strength != Strength::Compassionate)
    throw Error(label.span, fmt::format("{} is not compassionate, so it cannot label a solid edge", quote(label.name)));
  for (const Diagram::Edge& other : diagram.edges) {
    if (other.from == edge.from && other.line != edge.line && other.label && other.label->name == label.name &&
        other.label->process == label.process) {
      throw Error(other.span, fmt::format("{} labels two kinds of edge that leave {}", quote(label.name), source));
    }
  }
}

// Takes away the nodes whose edges all lead to nodes that are gone.
void check_acyclic(const Diagram& diagram) {
  std::vector<Diagram::Edge> edges = diagram.edges;
  std::erase_if(edges, [](const Diagram::Edge& edge) { return edge.from == edge.to && edge.line == Line::Single; });
  for (std::size_t before = 0; std::exchange(before, edges.size()) != edges.size();) {
    budget::poll();
    HashSet<std::size_t> sources;
    HashSet<std::size_t> targets;
    for (const Diagram::Edge& edge : edges) {
      sources.insert(edge.from);
      targets.insert(edge.to);
    }
    std::erase_if(
        edges, [&](const Diagram::Edge& edge) { return !sources.contains(edge.to) || !targets.contains(edge.from); });
  }
  if (edges.empty()) return;
  throw Error(edges.back().span, "a chain diagram has no cycles, but this edge is on one",
              "a rank diagram may have cycles on which a rank falls");
}

void check_progress(DiagramKind kind, const Diagram& diagram, Span where) {
  if (std::ranges::none_of(diagram.nodes, &Diagram::Node::is_terminal))
    throw Error(where, "this diagram has no terminal node");
  for (const std::size_t index : diagram.leaves()) {
    const Diagram::Node& node = diagram.nodes[index];
    const auto helps = [&](const Diagram::Edge& edge) { return edge.from == index && edge.line != Line::Single; };
    if (!node.is_terminal && std::ranges::none_of(diagram.edges, helps))
      throw Error(node.span, fmt::format("no double or solid edge leaves {}", quote(node.name)));
  }
  if (kind == DiagramKind::Chain) check_acyclic(diagram);
}

}  // namespace

Exprs Diagram::assertions_of(std::size_t node) const {
  Exprs assertions;
  for (std::optional<std::size_t> at = node; at; at = nodes[*at].compound)
    assertions.insert(assertions.begin(), nodes[*at].assertion);
  return assertions;
}

std::vector<std::size_t> Diagram::leaves(std::optional<std::size_t> within) const {
  std::vector<std::size_t> found;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    std::optional<std::size_t> at = node;
    while (at && at != within) at = nodes[*at].compound;
    if (at == within && !nodes[node].is_compound) found.push_back(node);
  }
  return found;
}

std::size_t demand_of(const SymbolicSystem& system, const EdgeLabel& label) {
  return static_cast<std::size_t>(std::ranges::find(system.demands(), *label.demand) - system.demands().begin());
}

bool carries(const SymbolicSystem& system, const EdgeLabel& label, const Transition& transition) {
  const Transition& plain = transition.variant_of ? system.transitions()[*transition.variant_of] : transition;
  return label.process.empty() ? contains(plain.rule->names, label.name)
                               : contains(plain.meets, demand_of(system, label));
}

std::optional<ClassicalFormula> as_classical(const Formulas& formulas, FormulaId formula, Connective body) {
  const auto is_body = [&](FormulaId id) {
    const FormulaNode& node = formulas[id];
    return node.connective == body && !formulas[node.left].is_temporal && !formulas[node.right].is_temporal;
  };
  ClassicalFormula found;
  if (!is_body(formula) && formulas[formula].connective == Connective::Release &&
      formulas[formula].left == FormulaId::False) {
    found.is_about_every_state = true;
    formula = formulas[formula].right;
  }
  if (const FormulaNode& node = formulas[formula]; node.connective == Connective::Or) {
    const bool is_swapped = formulas[node.left].is_temporal;
    found.trigger = negation(is_swapped ? node.right : node.left);
    formula = is_swapped ? node.left : node.right;
  }
  if (formulas[found.trigger].is_temporal || !is_body(formula)) return std::nullopt;
  found.left = formulas[formula].left;
  found.right = formulas[formula].right;
  return found;
}

void check_form(const Claim& claim, DiagramKind kind, const Diagram& diagram, Span where) {
  if (diagram.leaves().empty()) throw Error(where, "this diagram has no nodes");
  for (const Diagram::Edge& edge : diagram.edges) check_edge(claim, kind, diagram, edge);
  if (kind == DiagramKind::Invariance && !as_classical(claim.formulas, *claim.linear_formula(), Connective::Release)) {
    throw Error(where, "an invariance diagram proves `[] p`, `[] (p -> [] q)` or `[] (p -> q W r)`, of assertions",
                "a generalised diagram proves any linear formula");
  }
  if (kind != DiagramKind::Chain && kind != DiagramKind::Rank) return;
  if (!as_classical(claim.formulas, *claim.linear_formula(), Connective::Until)) {
    throw Error(where, "this diagram proves `<> q`, `[] <> q`, `[] (p -> <> q)` or `[] (p -> q U r)`, of assertions",
                "a generalised diagram proves any linear formula");
  }
  check_progress(kind, diagram, where);
}

}  // namespace doppio::temporal

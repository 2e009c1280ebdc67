// Verification diagrams as data (Manna and Pnueli, 1994; Browne, Manna and Sipma, 1995; de Alfaro and Manna, 1996).
// All terms are about the state variable of a claim, and its parameters.
#pragma once

#include "prove/temporal/deduction.h"

namespace doppio::temporal {

enum class DiagramKind { Invariance, Chain, Rank, Generalised, Modular, Fairness };

// A label of rules, perhaps for one process.
struct EdgeLabel {
  std::string name;
  Exprs process{};
  std::optional<Demand> demand{};  // If this names one condition of fairness.
  Span span{};
};

struct Diagram {
  struct Node {
    std::string name;
    Span span;
    Expr assertion;
    std::optional<std::size_t> compound{};  // The node that it is in.
    bool is_compound = false;
    bool is_terminal = false;
    bool is_initial = false;
    RankTuple rank{};
  };
  enum class Line { Single, Double, Solid };
  // Between nodes that are not compound.
  struct Edge {
    Line line;
    std::optional<EdgeLabel> label;  // None for every rule.
    std::size_t from;
    std::size_t to;
    Span span;
  };
  // A set of nodes that every fair path visits again and again.
  struct Acceptance {
    std::vector<std::size_t> nodes;
    Span span;
  };

  std::string name;
  std::vector<Node> nodes{};
  std::vector<Edge> edges{};
  std::vector<Acceptance> acceptances{};

  // The assertions of a node and of those that it is in.
  [[nodiscard]] Exprs assertions_of(std::size_t node) const;
  // The nodes that are not compound: all, or those that `within` stands for.
  [[nodiscard]] std::vector<std::size_t> leaves(std::optional<std::size_t> within = std::nullopt) const;
};

// A step of a fairness diagram. Its nodes are numbered as they are named, from `all`.
struct RefinementStep {
  enum class Kind { Split, Drop, Fair, Rank, Refine };
  Kind kind;
  std::vector<std::size_t> sources{};
  std::vector<std::size_t> targets{};
  std::vector<std::string> names{};  // Of the parts of a split.
  Exprs conditions{};
  std::vector<EdgeLabel> labels{};
  RankTuple rank{};
};

bool carries(const SymbolicSystem& system, const EdgeLabel& label, const Transition& transition);
std::size_t demand_of(const SymbolicSystem& system, const EdgeLabel& label);

// Throws an `Error` unless the diagram is well formed for its kind, and that kind can prove the claim's formula.
void check_form(const Claim& claim, DiagramKind kind, const Diagram& diagram, Span where);

// A formula that the classical diagrams prove: `[] (trigger -> body)`, or the same of the start alone.
// The body is `left U right` or `left R right`.
struct ClassicalFormula {
  bool is_about_every_state = false;
  FormulaId trigger = FormulaId::True;
  FormulaId left = FormulaId::True;
  FormulaId right = FormulaId::True;
};
std::optional<ClassicalFormula> as_classical(const Formulas& formulas, FormulaId formula, Connective body);

// `diagrams` are well formed, and there is just one unless the kind is modular. The system knows their demands.
Deduction check_diagrams(SymbolicSystem& system, DiagramKind kind, std::span<const Diagram> diagrams);
Deduction check_fairness_diagram(SymbolicSystem& system, std::span<const RefinementStep> steps);

}  // namespace doppio::temporal

// Equations and transitions as plain data.
#pragma once

#include "term/expr.h"

namespace doppio {

enum class AxiomKind : std::uint8_t { Equation, Transition };

struct Axiom {
  AxiomKind kind = AxiomKind::Equation;
  bool behavioural = false;
  bool otherwise = false;  // `{owise}`: it comes after every other equation of its operator.
  bool executable = true;  // False for `:nonexec`, and for what cannot be used as a rule.
  bool from_prelude = false;
  bool derived = false;  // Not written: an instance in which an identity element has collapsed the left side.
  Expr lhs;
  Expr rhs;
  Expr condition;  // Null if there is none.
  std::vector<Name> labels;
  Span span;

  [[nodiscard]] bool has_label(std::string_view label) const { return contains(labels, label); }
  [[nodiscard]] bool is_transition() const { return kind == AxiomKind::Transition; }

  // The same axiom with `change` applied to both sides and the condition.
  [[nodiscard]] Axiom transformed(FunctionRef<Expr(const Expr&)> change) const {
    Axiom copy = *this;
    copy.lhs = change(lhs);
    copy.rhs = change(rhs);
    if (condition) copy.condition = change(condition);
    return copy;
  }

  [[nodiscard]] Exprs variables() const {
    Exprs all;
    for (const Expr* part : {&lhs, &rhs, &condition}) collect_variables(*part, all);
    return all;
  }
};

}  // namespace doppio

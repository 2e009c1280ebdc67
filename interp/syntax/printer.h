// Terms and axioms as text, in CafeOBJ's form. What is printed parses back to the same term.
#pragma once

#include <string>

#include "syntax/scope.h"
#include "term/axiom.h"

namespace doppio {

class Printer {
 public:
  explicit Printer(const Scope& scope) : scope_(scope) {}

  // With no parentheses around the whole.
  [[nodiscard]] std::string term(const Expr& expr) const;
  // In parentheses if it is mixfix.
  [[nodiscard]] std::string operand(const Expr& expr) const;
  // `(t):S`, or `X:S` for a variable. The sort is computed unless it is given.
  [[nodiscard]] std::string with_sort(const Expr& expr, std::optional<SortId> sort = std::nullopt) const;
  // `eq [labels]: l = r`, with no period. `before_if` goes before the `if` of a condition.
  [[nodiscard]] std::string axiom(const Axiom& axiom, std::string_view before_if = " ") const;
  // `{ X:S |-> t, ... }`
  [[nodiscard]] std::string substitution(const Substitution& substitution) const;
  [[nodiscard]] std::string sort(const Sort* sort) const;
  // `op f : A B -> C { attributes }`, with no period.
  [[nodiscard]] std::string declaration(const Operator& op) const;

 private:
  // A variable shows its sort at its first occurrence, unless the module declares it.
  void write(const Expr& expr, bool parenthesise, Exprs& seen, std::string& out) const;

  const Scope& scope_;
};

// The tokens of a form with spaces between them: `_ + _`.
std::string spaced_form(const Form& form);

}  // namespace doppio

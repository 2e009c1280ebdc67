// Formulas of CTL*, shared and in negation normal form.
// Invariant: a formula and its negation are made together and are neighbours, so negating costs nothing; and the
// parts of a formula have smaller numbers than it has.
#pragma once

#include "term/expr.h"

namespace doppio::temporal {

enum class FormulaId : std::uint32_t { True, False };

// Each is next to its dual.
enum class Connective : std::uint8_t { True, False, Holds, Fails, Exists, All, And, Or, Until, Release, Next };

struct FormulaNode {
  Connective connective = Connective::True;
  FormulaId left = FormulaId::True;  // The only part of `Exists`, `All` and `Next`.
  FormulaId right = FormulaId::True;
  std::uint32_t assertion = 0;  // Of `Holds` and `Fails`.
  bool is_temporal = false;     // It has a temporal operator outside every quantifier.
  bool is_quantified = false;   // It has a path quantifier.
};

constexpr FormulaId negation(FormulaId formula) { return static_cast<FormulaId>(index_of(formula) ^ 1); }

class Formulas {
 public:
  Formulas();

  const FormulaNode& operator[](FormulaId id) const { return nodes_[index_of(id)]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  // Boolean terms over the state variable.
  [[nodiscard]] const Exprs& assertions() const { return assertions_; }

  // Gives values to variables of the assertions.
  void instantiate(const Substitution& values) {
    for (Expr& term : assertions_) term = substitute(term, values);
  }

  FormulaId assertion(const Expr& term);
  FormulaId both(FormulaId left, FormulaId right);
  FormulaId either(FormulaId left, FormulaId right) { return negation(both(negation(left), negation(right))); }
  FormulaId implies(FormulaId left, FormulaId right) { return either(negation(left), right); }
  FormulaId next(FormulaId formula);
  FormulaId until(FormulaId left, FormulaId right);
  FormulaId release(FormulaId left, FormulaId right) { return negation(until(negation(left), negation(right))); }
  FormulaId unless(FormulaId left, FormulaId right) { return release(right, either(left, right)); }
  FormulaId eventually(FormulaId formula) { return until(FormulaId::True, formula); }
  FormulaId always(FormulaId formula) { return release(FormulaId::False, formula); }
  FormulaId exists(FormulaId formula);
  FormulaId all(FormulaId formula) { return negation(exists(negation(formula))); }

 private:
  FormulaId make(FormulaNode node, Connective dual);

  std::vector<FormulaNode> nodes_;
  Exprs assertions_;
  HashMap<std::tuple<Connective, FormulaId, FormulaId, std::uint32_t>, FormulaId> known_;
};

}  // namespace doppio::temporal

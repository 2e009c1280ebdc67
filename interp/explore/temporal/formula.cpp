#include "explore/temporal/formula.h"

namespace doppio::temporal {

Formulas::Formulas() { make({}, Connective::False); }

FormulaId Formulas::make(FormulaNode node, Connective dual) {
  const auto id = static_cast<FormulaId>(nodes_.size());
  const auto [entry, is_new] = known_.emplace(std::tuple(node.connective, node.left, node.right, node.assertion), id);
  if (!is_new) return entry->second;
  if (node.connective >= Connective::And) {
    const FormulaNode& left = (*this)[node.left];
    const FormulaNode& right = (*this)[node.right];
    node.is_temporal = node.connective >= Connective::Until || left.is_temporal || right.is_temporal;
    node.is_quantified = left.is_quantified || right.is_quantified;
  }
  nodes_.push_back(node);
  node.connective = dual;
  node.left = negation(node.left);
  node.right = negation(node.right);
  nodes_.push_back(node);
  return id;
}

FormulaId Formulas::assertion(const Expr& term) {
  add_unique(assertions_, term);
  const auto index = static_cast<std::uint32_t>(std::ranges::find(assertions_, term) - assertions_.begin());
  return make({.connective = Connective::Holds, .assertion = index}, Connective::Fails);
}

FormulaId Formulas::both(FormulaId left, FormulaId right) {
  if (left == FormulaId::False || right == FormulaId::True || left == right) return left;
  if (right == FormulaId::False || left == FormulaId::True) return right;
  return make({Connective::And, left, right}, Connective::Or);
}

FormulaId Formulas::next(FormulaId formula) {
  return formula <= FormulaId::False ? formula : make({Connective::Next, formula}, Connective::Next);
}

FormulaId Formulas::until(FormulaId left, FormulaId right) {
  if (right <= FormulaId::False || left == FormulaId::False) return right;
  return make({Connective::Until, left, right}, Connective::Release);
}

// A fair path leaves every state, so a quantifier over a state formula says nothing more.
FormulaId Formulas::exists(FormulaId formula) {
  if (!(*this)[formula].is_temporal) return formula;
  return make({.connective = Connective::Exists, .left = formula, .is_quantified = true}, Connective::All);
}

}  // namespace doppio::temporal

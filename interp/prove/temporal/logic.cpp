#include "prove/temporal/logic.h"

#include <fmt/format.h>

#include "support/budget.h"
#include "support/diagnostic.h"
#include "term/expr_theory.h"

namespace doppio::temporal {

RankTuple substitute(RankTuple rank, const Substitution& substitution) {
  for (RankTerm& term : rank) {
    term.plus = substitute(term.plus, substitution);
    if (term.minus) term.minus = substitute(term.minus, substitution);
  }
  return rank;
}

Logic::Logic(const Module& module) : module_(module) {
  for (const Builtin builtin : {Builtin::Not, Builtin::And, Builtin::Or, Builtin::Identical}) {
    if (!module.signature().builtin_operator(builtin))
      throw Error({}, fmt::format("a proof needs BOOL, which {} does not import", quote(module.title)));
  }
}

Expr Logic::negated(const Expr& term) const {
  return has_builtin_head(term, Builtin::Not) ? term.arg(0) : apply(Builtin::Not, {term});
}

Expr Logic::all(const Exprs& parts) const {
  return parts.empty() ? truth(true) : fold_right(module_.signature().builtin_operator(Builtin::And), parts);
}

Expr Logic::any(const Exprs& parts) const {
  return parts.empty() ? truth(false) : fold_right(module_.signature().builtin_operator(Builtin::Or), parts);
}

Expr Logic::as_term(const Formulas& formulas, FormulaId formula) const {
  budget::poll();
  const FormulaNode& node = formulas[formula];
  switch (node.connective) {
    case Connective::Holds: return formulas.assertions()[node.assertion];
    case Connective::Fails: return negated(formulas.assertions()[node.assertion]);
    case Connective::And: return all({as_term(formulas, node.left), as_term(formulas, node.right)});
    case Connective::Or: return any({as_term(formulas, node.left), as_term(formulas, node.right)});
    default: return truth(formula == FormulaId::True);
  }
}

FormulaId Logic::with_whole_assertions(const Formulas& from, FormulaId formula, Formulas& to) const {
  budget::poll();
  const FormulaNode& node = from[formula];
  const auto part = [&](FormulaId id) { return with_whole_assertions(from, id, to); };
  if (formula <= FormulaId::False) return formula;
  if (formula > negation(formula)) return negation(part(negation(formula)));
  if (!node.is_temporal) return to.assertion(as_term(from, formula));
  const FormulaId left = part(node.left);
  if (node.connective == Connective::Next) return to.next(left);
  const FormulaId right = part(node.right);
  return node.connective == Connective::And ? to.both(left, right) : to.until(left, right);
}

bool Logic::is_number(const Expr& term) const {
  const Signature& signature = module_.signature();
  const SortOrder& sorts = signature.sorts();
  const auto is_within = [&](SortRole role) {
    return sorts.has_role(role) && sorts.leq(signature.sort_of(term), sorts.with_role(role));
  };
  return (is_within(SortRole::Nat) || is_within(SortRole::Int)) && signature.builtin_operator(Builtin::Less) &&
         signature.builtin_operator(Builtin::LessEqual) && signature.builtin_operator(Builtin::Add);
}

// A fall counts only from a value that is not negative.
Expr Logic::descends(std::span<const RankTerm> earlier, std::span<const RankTerm> later, bool strictly) const {
  if (earlier.empty()) return truth(!strictly);
  const Expr now = sum(later[0].plus, earlier[0].minus);
  const Expr before = sum(earlier[0].plus, later[0].minus);
  const Expr floor = earlier[0].minus ? earlier[0].minus : Expr::literal(LiteralKind::Integer, "0");
  const Expr falls = all({apply(Builtin::Less, {now, before}), apply(Builtin::LessEqual, {floor, earlier[0].plus})});
  const Expr stays = apply(Builtin::LessEqual, {now, before});
  if (earlier.size() == 1) return strictly ? falls : stays;
  return any({falls, all({stays, descends(earlier.subspan(1), later.subspan(1), strictly)})});
}

}  // namespace doppio::temporal

#include "report/proof_printer.h"

namespace doppio {

Expr ProofPrinter::lookup(Name word) const {
  const auto found = std::ranges::find(bare_, word, &Expr::name);
  return found == bare_.end() ? Expr() : *found;
}

std::string ProofPrinter::term(const Expr& expr) {
  const ScopedValue naming(bare_, variables_of(expr));
  return Printer(*this).term(expr);
}

std::string ProofPrinter::operand(const Expr& expr) {
  const ScopedValue naming(bare_, variables_of(expr));
  return Printer(*this).operand(expr);
}

std::string ProofPrinter::assumption(const Assumption& assumption) {
  if (has_builtin_head(assumption.right, Builtin::True)) return term(assumption.left);
  if (has_builtin_head(assumption.right, Builtin::False)) return "not " + operand(assumption.left);
  return operand(assumption.left) + " = " + operand(assumption.right);
}

std::string ProofPrinter::formula(const Expr& expr) { return Printer(*this).term(expr); }

std::string ProofPrinter::axiom(const Axiom& axiom) { return Printer(*this).axiom(axiom); }

}  // namespace doppio

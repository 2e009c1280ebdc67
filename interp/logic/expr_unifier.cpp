#include "logic/expr_unifier.h"

#include "logic/unifier.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

// `TermPool::intern` would make one term of `P = true` and `P`, or of `==` and `=`.
Id intern_as_written(TermPool& terms, const Expr& expr) {
  if (!expr.is_application() || expr.args().empty()) return terms.intern(expr, Shape::Variable);
  budget::poll();
  Ids args;
  for (const Expr& arg : expr.args()) args.push_back(intern_as_written(terms, arg));
  const SymbolId symbol = terms.signature().symbol_of(expr.op());
  const Builtin builtin = terms.signature().symbol(symbol).builtin();
  if (builtin == Builtin::If) return terms.make(Shape::If, std::move(args));
  if (builtin == Builtin::Equals) return terms.make(Shape::Same, std::move(args));
  return terms.apply(symbol, std::move(args));
}

}  // namespace

ExprUnifiers unify(const Signature& signature, const Expr& a, const Expr& b) try {
  TermPool terms(signature, {});
  const Id left = intern_as_written(terms, a);
  const Unifiers unifiers = unify(terms, left, intern_as_written(terms, b));
  ExprUnifiers result{{}, unifiers.is_complete};
  for (const Replacements& unifier : unifiers.all) {
    Substitution& substitution = result.all.emplace_back();
    for (const auto& [variable, value] : unifier) substitution.push_back({terms[variable].leaf, terms.to_expr(value)});
  }
  return result;
} catch (const GiveUp&) {
  return {{}, false};
}

}  // namespace doppio::logic

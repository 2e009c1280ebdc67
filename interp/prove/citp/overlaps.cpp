#include "prove/citp/overlaps.h"

#include "logic/expr_unifier.h"
#include "prove/citp/evaluator.h"

namespace doppio::citp {

Axiom renamed_apart(const Axiom& axiom, const Axiom& other) {
  Exprs taken = other.variables();
  for (const Expr& variable : axiom.variables()) add_unique(taken, variable);
  Substitution renaming;
  for (const Expr& variable : axiom.variables()) {
    if (!contains(other.variables(), variable)) continue;
    Expr fresh = variable;
    while (contains(taken, fresh)) fresh = Expr::variable(Name(fresh.name().str() + "'"), fresh.sort());
    renaming.push_back({variable, taken.emplace_back(fresh)});
  }
  return instance_of(axiom, renaming);
}

Axioms overlaps(const Module& module, const Axiom& inner, const Axiom& outer) {
  Axioms pairs;
  any_subterm(outer.lhs, [&](const Expr& part) {
    if (part.is_variable()) return false;
    const std::vector<Substitution> unifiers = logic::unify(module.signature(), inner.lhs, part).all;
    if (unifiers.empty()) return false;
    Axiom pair =
        equation(replace_subterms(outer.lhs, [&](const Expr& each) { return each == part ? inner.rhs : Expr(); }),
                 outer.rhs, "CP");
    pair.condition = inner.condition && outer.condition
                         ? logical(module, Builtin::And, {inner.condition, outer.condition})
                         : (inner.condition ? inner.condition : outer.condition);
    for (const Substitution& unifier : unifiers) pairs.push_back(instance_of(pair, unifier));
    return false;
  });
  return pairs;
}

}  // namespace doppio::citp

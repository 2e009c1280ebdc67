#include "prove/citp/overlaps.h"

#include "prove/citp/evaluator.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::citp {
namespace {

// A variable is bound only to a term of its sort.
bool unify(const Module& module, const Expr& one, const Expr& other, Substitution& unifier) {
  budget::poll();
  const Expr a = substitute(one, unifier);
  const Expr b = substitute(other, unifier);
  if (equivalent(module.signature(), a, b)) return true;
  for (const auto& [variable, value] : {std::pair(a, b), std::pair(b, a)}) {
    if (!variable.is_variable() || occurs_in(variable, value) || !has_sort(module, value, variable.sort())) continue;
    for (Binding& binding : unifier) binding.value = substitute(binding.value, {{variable, value}});
    unifier.push_back({variable, value});
    return true;
  }
  const Signature& signature = module.signature();
  if (!a.is_application() || !b.is_application() || signature.symbol_of(a) != signature.symbol_of(b)) return false;
  return std::ranges::equal(a.args(), b.args(),
                            [&](const Expr& x, const Expr& y) { return unify(module, x, y, unifier); });
}

bool disagree(Engine& engine, const Module& module, const Axiom& earlier, const Axiom& later) {
  const Axiom renamed = renamed_apart(later, earlier);
  const auto differ = [&](const Substitution& substitution) {
    return !equivalent(module.signature(), substitute(earlier.rhs, substitution),
                       substitute(renamed.rhs, substitution));
  };
  if (Substitution unifier; unify(module, earlier.lhs, renamed.lhs, unifier) && differ(unifier)) return true;
  // Unlike the unification, matching is modulo A, C and identity.
  bool found = false;
  engine.match(module, renamed.lhs, earlier.lhs, [&](const Substitution& match) { return found = differ(match); });
  return found;
}

}  // namespace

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
    Substitution unifier;
    if (part.is_variable() || !unify(module, inner.lhs, part, unifier)) return false;
    Axiom pair =
        equation(replace_subterms(outer.lhs, [&](const Expr& each) { return each == part ? inner.rhs : Expr(); }),
                 outer.rhs, "CP");
    pair.condition = inner.condition && outer.condition
                         ? logical(module, Builtin::And, {inner.condition, outer.condition})
                         : (inner.condition ? inner.condition : outer.condition);
    pairs.push_back(instance_of(pair, unifier));
    return false;
  });
  return pairs;
}

bool may_be_catch_all(Engine& engine, const Module& module, const Axiom& axiom) {
  if (axiom.otherwise) return true;
  if (axiom.from_prelude || axiom.condition || axiom.is_transition()) return false;
  for (const Module* owner : module.closure()) {
    const auto own = owner->own_axioms();
    const auto place = std::ranges::find_if(own, [&](const auto& each) { return each.get() == &axiom; });
    if (place == own.end() || owner->base()) continue;
    return std::any_of(own.begin(), place, [&](const std::unique_ptr<Axiom>& earlier) {
      return earlier->executable && !earlier->is_transition() &&
             module.signature().symbol_of(earlier->lhs) == module.signature().symbol_of(axiom.lhs) &&
             disagree(engine, module, *earlier, axiom);
    });
  }
  return false;
}

}  // namespace doppio::citp

// Equations such as `eq (open(K, C) = M) = (C = seal(K, M))`, where `open` is partial. Of an undefined call they say
// that it is no value at all, which no model with total operators can say. So they are no axioms. Instead, an equality
// of that form in a definition is read as the right side, which is what rewriting makes of it: by this equation if the
// call is undefined, and otherwise because the two agree, which is the side condition.
#pragma once

#include "logic/equations.h"

namespace doppio::logic {

// The call of a partial operator that `axiom` compares with a variable; None if it is no such equation.
Id compared_call(const Equations& equations, const Equation& axiom);
// Those that have no condition, and that no earlier equation on `_=_` can take a term from.
EquationList first_to_apply(const Equations& equations, const EquationList& comparisons);
Expr with_comparisons_made(const Values& values, const EquationList& comparisons, const Expr& term);
// That it holds wherever a definition reduces its call.
std::vector<Sequent> where_defined(const Equations& equations, const Equation& comparison);

}  // namespace doppio::logic

// Structural induction on a goal, by the constructors or by a scheme that the user gives.
#pragma once

#include "prove/citp/evaluator.h"
#include "prove/citp/tactic.h"

namespace doppio::citp {

// The variables of the goal's sentences that the tokens name, as `X` or `X:S`. Throws if there is no such variable.
Exprs find_variables(const Goal& goal, TokenSpan names);
// SI: on all the goal's induction variables at once. All base cases share the first subgoal.
Step induct(const Tools& tools, Goal& goal);
Step induct(Goal& goal, const Scheme& scheme);

// The operators that get a case, as in CafeOBJ: those marked `constr`, in the order of `:order`, then by their number
// of arguments, then by name. Whether they make every value is for the reading of the module to say.
using Operators = std::vector<const Operator*>;
Operators marked_constructors(const Tools& tools, const Goal& goal, const Sort* sort);
// Throws if an induction on `variable` would have no cases.
void require_constructors(const Operators& constructors, const Expr& variable);
// A new constant for each argument: `STEM#S`, and `STEM2#S` for the second of its sort, with `separator` before the 2.
Exprs introduce_arguments(Goal& goal, const Operator& constructor, std::string_view stem, std::string_view separator);
// Whether `token`, which is `X` or `X:S`, names the variable.
bool names_variable(const Module& module, const Token& token, const Expr& variable);

}  // namespace doppio::citp

// Case splits of a goal. Each says in its caveats whether its cases cover.
#pragma once

#include "prove/citp/evaluator.h"
#include "prove/citp/tactic.h"

namespace doppio::citp {

Step split(const Tools& tools, Goal& goal, const Split& how);
// CA: for each sentence, one subgoal for each choice among the conditions of the equations labelled `CA-...` that
// match its innermost ground terms.
Step analyse_cases(const Tools& tools, Goal& goal);

// Whether `term` is a constant that may stand for any value of its sort: no axiom of the goal speaks of it.
bool is_unconstrained(const Tools& tools, const Goal& goal, const Expr& term);

}  // namespace doppio::citp

// Case splits of a goal. Whether the cases cover is found out when the proof is certified.
#pragma once

#include "prove/citp/evaluator.h"
#include "prove/citp/tactic.h"

namespace doppio::citp {

Step split(const Tools& tools, Goal& goal, const Split& how);
// CA: for each sentence, one subgoal for each choice among the conditions of the equations labelled `CA-...` that
// match its innermost ground terms.
Step analyse_cases(const Tools& tools, Goal& goal);

}  // namespace doppio::citp

// Case splits of a goal. Whether the cases cover is found out when the proof is certified.
#pragma once

#include "prove/citp/evaluator.h"
#include "prove/citp/tactic.h"

namespace doppio::citp {

Step split(const Tools& tools, Goal& goal, const Split& how);
// CA: for each sentence, one subgoal for each choice among the conditions of the equations labelled `CA-...` that
// match its innermost ground terms.
Step analyse_cases(const Tools& tools, Goal& goal);

// The parts of a split on the values of a term.
Expr read_subject(const Tools& tools, const Goal& goal, TokenSpan tokens);
void add_value_case(Goal& subgoal, const Expr& subject, const Expr& value);
// Notes what makes a split one on the values of a term: each case reads `subject = pattern`.
void find_patterns(const Goal& goal, Step& step);

}  // namespace doppio::citp

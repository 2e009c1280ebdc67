// Hands a question about a goal to the case solver.
#pragma once

#include "prove/citp/evaluator.h"

namespace doppio::citp {

struct Solution {
  Answer answer;
  Caveats caveats;  // If it is proved: what the solver took on trust.
};

// Whether the formula follows from the assumptions of the goal and the axioms of the proof's module.
// The answer belongs to that module: the constants of the goal are variables in it.
Solution solve(Engine& engine, const Goal& goal, const Expr& formula, Effort effort);

// Judges a side condition. If it is false, `fault` says so. Nothing if the solver cannot tell.
std::optional<Caveats> settle(const Tools& tools, const Goal& goal, const Expr& formula, const std::string& fault);

// For side conditions, of which a proof has many.
constexpr Effort kSmallEffort{.cases = 300, .induction = false};

}  // namespace doppio::citp

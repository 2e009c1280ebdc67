// Hands a question about a goal to the case solver.
#pragma once

#include "logic/reading.h"
#include "prove/citp/evaluator.h"

namespace doppio::citp {

// The same term in the module of the proof, in which no assumption rewrites. The constants of the goal are variables.
Expr lifted(const Goal& goal, const Expr& term);
// What an equation of the goal says, as a formula of that module, which `terms` are of.
Expr claim_of(const logic::TermPool& terms, const Goal& goal, const Axiom& axiom);

// Whether the sentence follows from the assumptions of the goal and the axioms of the proof's module.
Answer ask_solver(Engine& engine, const Goal& goal, const Axiom& sentence);

// For what no tactic has shown the way to.
constexpr Effort kSmallEffort{.cases = 50};

}  // namespace doppio::citp

// Predicates that say that a rule can take a step. That a rule matches is an existential statement, which the solver
// can prove only as a defined predicate.
// Invariant: the equations hold if each predicate is read as its name says. They need not define it completely.
#pragma once

#include "logic/places.h"
#include "logic/reading.h"

namespace doppio::temporal {

// Adds to `scratch` a predicate on a state and on values for `process`, some terms of the step.
// `base` is about the module under `scratch`.
const Operator* define_enabling(Module& scratch, const logic::Reading& base, const Sort* state, const logic::Step& step,
                                const Exprs& process);

// Equations remove such a call from a state before a rule sees it, so a pattern that has one need not ever match.
bool is_evaluated(const logic::Reading& reading, const Expr& term);

// Whether the head of `term` is a constructor whose applications are equal only if their arguments are.
bool has_free_head(const logic::Reading& reading, const Expr& term);

}  // namespace doppio::temporal

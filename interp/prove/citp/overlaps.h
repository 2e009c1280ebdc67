// Where the left sides of equations overlap.
#pragma once

#include "prove/citp/goal.h"

namespace doppio::citp {

// With new names for the variables that it shares with `other`.
Axiom renamed_apart(const Axiom& axiom, const Axiom& other);
// For each unifier of the left side of `inner` with a subterm of that of `outer`: the result of rewriting that subterm,
// equated with the right side of `outer`.
Axioms overlaps(const Module& module, const Axiom& inner, const Axiom& outer);

}  // namespace doppio::citp

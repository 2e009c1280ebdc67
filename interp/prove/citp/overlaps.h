// Where the left sides of equations overlap, by syntactic unification.
#pragma once

#include "prove/citp/goal.h"
#include "rewrite/engine.h"

namespace doppio::citp {

// With new names for the variables that it shares with `other`.
Axiom renamed_apart(const Axiom& axiom, const Axiom& other);
// Where `inner` rewrites a part of the left side of `outer`: the result, equated with the right side of `outer`.
Axioms overlaps(const Module& module, const Axiom& inner, const Axiom& outer);
// Whether the equation may be false of the terms that an earlier one of its module takes: it is marked `owise`, or
// it has no condition and gives another result where the two overlap.
bool may_be_catch_all(Engine& engine, const Module& module, const Axiom& axiom);

}  // namespace doppio::citp

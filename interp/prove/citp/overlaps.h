// Where the left sides of equations overlap.
#pragma once

#include "prove/citp/goal.h"
#include "rewrite/engine.h"

namespace doppio::citp {

// With new names for the variables that it shares with `other`.
Axiom renamed_apart(const Axiom& axiom, const Axiom& other);
// By syntactic unification, where `inner` rewrites a part of the left side of `outer`: the result, equated with the
// right side of `outer`.
Axioms overlaps(const Module& module, const Axiom& inner, const Axiom& outer);
// Whether the equation, one of `module`, may be false of the terms that an earlier one takes: it is marked `owise`, or
// the two are not seen to agree where both may apply. Assumptions do not count: the equations on arbitrary constants,
// and all that the layers of `module` add to `context`.
bool may_be_catch_all(Engine& engine, const Module& module, const Axiom& axiom, const Module& context);

}  // namespace doppio::citp

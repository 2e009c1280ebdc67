// What the operators of the prelude compute.
#pragma once

#include "rewrite/code.h"
#include "term/terms.h"

namespace doppio {

// The helper that computes a built-in from the running procedure's arguments; null if equations define it.
// The instruction's b is the built-in.
Helper builtin_helper(Builtin builtin);

// An operation on numbers, floats or text. Null if the arguments are not literals in its domain.
Term compute_builtin(Terms& terms, Builtin builtin, std::span<const Term> args);

// `==`. If it says no although the two might stand for the same thing, the machine notes a doubt.
bool are_identical(Machine& machine, Term a, Term b);
// A part of `term` that is not built from constructors; null if there is none.
Term unknown_part(Machine& machine, Term term);

}  // namespace doppio

// Picks the invariants that a step of an observational system is likely to need, by the observers that they speak of.
// The instances of the others can crowd out a short proof.
#pragma once

#include "prove/invariant/obligations.h"

namespace doppio::solve {

// The problem with only those premises that have at most `strangers` observers which neither its goal nor its action
// has.
Problem with_close_premises(Obligations& obligations, const StepObligation& obligation, std::size_t strangers);

}  // namespace doppio::solve

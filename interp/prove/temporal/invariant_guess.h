// Simple invariants that save deductive model checking from finding them one step at a time: that a field of the
// state keeps its first value, or that one number stays at most another.
#pragma once

#include "prove/temporal/partition.h"

namespace doppio::temporal {

// Splits the root by the largest set of such guesses that is inductive, if it is not empty.
void split_off_invariant(Partition& partition);

}  // namespace doppio::temporal

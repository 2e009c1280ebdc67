// The minimal solutions in natural numbers of one homogeneous linear equation, by Fortenbacher's completion.
#pragma once

#include "support/containers.h"

namespace doppio::logic {

struct Summand {
  int coefficient;  // Not zero.
  bool is_at_most_one;
};
using Solution = SmallVector<unsigned, 8>;

// The Hilbert basis of "the summands add up to zero": every solution is a sum of these.
std::vector<Solution> minimal_solutions(std::span<const Summand> summands);

}  // namespace doppio::logic

// Which lazy arguments can be evaluated before the call, because every path evaluates them and none looks at them
// first. A conditional that is undecided takes neither path, so its branches count only if it is sure to be decided,
// or in a speculative analysis.
#pragma once

#include "rewrite/program.h"

namespace doppio {

// Masks of argument positions, by symbol.
struct Strictness {
  std::vector<std::uint64_t> strict;
  std::vector<std::uint64_t> observed;
  bool any_observed = false;
};

Strictness analyse_strictness(Program& program, bool speculative);

// The most that a program for reducing `term` can assume. A null term stands for any job.
ProgramOptions optimistic_options(Program& faithful, const Expr& term);

}  // namespace doppio

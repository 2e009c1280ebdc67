// Counterexamples for observational systems whose actions have too many arguments to enumerate, as a security
// protocol's do. For each sequence of actions, shortest first, the case solver looks for arguments that break a goal.
#pragma once

#include "prove/invariant/obligations.h"

namespace doppio::solve {

std::optional<Counterexample> find_violation_by_unrolling(Obligations& obligations, std::size_t depth,
                                                          std::uint64_t work);

}  // namespace doppio::solve

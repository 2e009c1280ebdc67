// Looks for a run that breaks a claim, backwards from the violation, by partial-order planning with causal links
// (Penberthy and Weld, "UCPOP", 1992). Arguments stay unknown until some need fixes them, and independent steps stay
// unordered, so neither an intruder's choices nor interleavings are enumerated.
//
// Finding nothing shows nothing: only the threats that hold for all values of the unknowns are resolved.
#pragma once

#include "prove/invariant/obligations.h"

namespace doppio::solve {

// The system has actions and an initial state. It goes on until the work that `TermPool` allows is spent.
std::optional<Counterexample> find_attack(Obligations& obligations, std::span<const Claim* const> claims);

}  // namespace doppio::solve

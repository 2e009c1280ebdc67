// Checks a counterexample by plain rewriting, with the engine that `red` uses and with nothing of the solver's.
#pragma once

#include "prove/verify.h"

namespace doppio::symbolic {

// `system` is null for the counterexample to a lemma, which has values but no states.
bool replays(Specification& specification, const System* system, const Counterexample& counterexample);

}  // namespace doppio::symbolic

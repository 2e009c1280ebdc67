// Looks for a real counterexample to a claim about many start states: the solver picks one start state and values
// for the parameters, and the model checker runs the system from there.
#pragma once

#include "prove/temporal/deduction.h"

namespace doppio::temporal {

// From the start state that `model` describes, among about `most_states` states.
std::optional<Refutation> refute_in(SymbolicSystem& system, const Case& model, std::size_t most_states);
std::optional<Refutation> refute_from_small_starts(SymbolicSystem& system);

}  // namespace doppio::temporal

// Looks for a model of some hypotheses, and for a contradiction between them.
#pragma once

#include "solve/prover.h"

namespace doppio::solve {

// It gives the kernel the model that it finds.
void find_model(Bench& bench, ConditionId id);
std::optional<ConditionWitness> find_contradiction(Bench& bench, const EquationList& hypotheses);

}  // namespace doppio::solve

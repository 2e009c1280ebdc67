// Values on which a side condition fails.
#pragma once

#include "solve/prover.h"

namespace doppio::solve {

std::optional<ConditionWitness> find_witness(Bench& bench, const Condition& condition);
// Whether it fails at this call on values, which a run has come to.
std::optional<ConditionWitness> witness_at(Bench& bench, const Condition& condition, Id call);

}  // namespace doppio::solve

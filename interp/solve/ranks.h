// Looks for ranks that show a recursion to end, and for a call that shows that it does not.
#pragma once

#include "solve/prover.h"

namespace doppio::solve {

// Nothing if the ranks that it finds leave calls that the size-change test does not pass.
std::optional<std::vector<kernel::RankProof>> find_ranks(Prover& prover, const Recursion& recursion);
std::optional<ConditionWitness> find_endless_call(Prover& prover, const Recursion& recursion);

}  // namespace doppio::solve

// Proves one obligation of a statement from the blocks of a score. It splits as the blocks do, until one of them is
// the case at hand, and has the solver write the certificate for that. A case with no block has to be impossible.
#pragma once

#include "prove/audit/candidates.h"

namespace doppio::audit {

// Fills in the proof and the uses of `obligation`, or else adds to the gaps of `statement`.
void follow_blocks(Desk& desk, Statements& statements, Statement& statement, Obligation& obligation,
                   std::span<const Candidate* const> candidates);

}  // namespace doppio::audit

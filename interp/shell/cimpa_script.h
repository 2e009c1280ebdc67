// Tells a script for CiMPA from one for CITP, and says what a finished one has claimed.
#pragma once

#include "prove/citp/proof.h"
#include "prove/verify.h"

namespace doppio::citp {

// Whether the text of the proof that begins at `goal` has a command or a constant that CITP would refuse and CiMPA
// takes.
bool is_cimpa_script(const Token& goal, const Module& module, const Flags& flags);

// If the closed proof is by induction on the states of a system: its sentences as invariants, with the tree as advice.
std::optional<VerifyRequest> as_invariants(const std::shared_ptr<const Proof>& proof);

}  // namespace doppio::citp

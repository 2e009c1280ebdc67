// A proof as a proof score for CafeOBJ 1.6. It holds a flat copy of the specification, so it needs no other file.
#pragma once

#include "prove/verify.h"

namespace doppio {

// The proofs of the lemmas and invariants that it rests on come first.
std::string score_text(const Verification& proof, Engine& engine);

}  // namespace doppio

// The result of `verify` or `lemma`, for a program. Terms are CafeOBJ text.
#pragma once

#include "prove/verify.h"

namespace doppio {

std::string proof_json(const Verification& verification);

}  // namespace doppio

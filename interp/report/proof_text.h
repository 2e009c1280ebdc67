// The result of `verify` or `lemma`, for a reader.
#pragma once

#include "prove/verify.h"

namespace doppio {

// On one line.
std::string describe_case(const Module& module, const Case& assumptions);
// All that comes between the claim and the line of the verdict, but for what is taken on trust.
std::string describe_verification(const Verification& verification);

}  // namespace doppio

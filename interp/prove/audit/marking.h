// Whether a score establishes the claims that were made of it.
#pragma once

#include "prove/audit/claim.h"
#include "prove/audit/hearing.h"

namespace doppio::audit {

// Adds a mark for each claim to the report, and a failure that says what is missing for each that is not met.
void mark_claims(Record& record, std::span<const Claim> claims);

}  // namespace doppio::audit

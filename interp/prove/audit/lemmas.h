// Traces each lemma that a proof score relies on to the goals that show it. One that none shows is taken on trust,
// and one that is needed for its own proof is a failure.
#pragma once

#include "prove/audit/induction.h"

namespace doppio::audit {

// Also moves out of the goals' literals those that are instances of lemmas, and so no cases.
void audit_lemmas(std::span<Goal> goals, std::span<const Induction> inductions, std::vector<Finding>& findings);

}  // namespace doppio::audit

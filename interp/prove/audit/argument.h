// Finds the argument for a statement and for all that it relies on, and hands it to the kernel.
#pragma once

#include "prove/audit/statements.h"

namespace doppio::audit {

// Gives the statement its obligations, each with its proof or its gaps. So it does for those that it comes to use.
void develop(Desk& desk, Statements& statements, Statement& statement);
// Has the solver prove it from `sources`, of which it has to use one if `uses_one`. False, and no change, if it fails.
bool derive(Desk& desk, Statement& statement, std::span<Statement* const> sources, Effort effort, bool uses_one);
// The statements that the roots rely on, and the roots. Each comes after those that it uses, but for circles.
std::vector<Statement*> closure_of(std::span<Statement* const> roots);

// Looks for the measures of the inductions among `closure`. A use that has none gets a gap.
void order_inductions(Desk& desk, std::span<Statement* const> closure);
// Whether it is complete, and so is all that it relies on.
bool is_firm(Statement& statement);

struct Conclusion {
  TheoremPtr theorem;  // Null if the kernel has refused it, or if a side condition is false.
  Reasons reasons;
};
// For a firm statement that is no invariant.
Conclusion conclude(Desk& desk, Statement& statement);
// For firm invariants of one system, together.
Conclusion conclude_invariants(Desk& desk, std::span<Statement* const> roots);

// As it would be written after `claim`.
std::string describe(Desk& desk, const Statement& statement);

}  // namespace doppio::audit

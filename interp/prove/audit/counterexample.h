// The short search for values or runs that make a statement false.
#pragma once

#include "prove/audit/statements.h"

namespace doppio::audit {

// Words for values that make it false, if running the specification confirms them. Empty if none are found.
std::string counterexample(Desk& desk, const Statement& statement);
// The same for each of some statements about one system. They share the runs that are searched, and the search is
// brief if they have a theorem already.
std::vector<std::string> counterexamples(Desk& desk, std::span<const Statement* const> statements, bool is_brief);

}  // namespace doppio::audit

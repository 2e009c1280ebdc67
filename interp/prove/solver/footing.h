// What the solver takes for granted, and a specification may break: that a term has the sort which is declared for it,
// that arguments are evaluated before equations are tried, and that sorts have values.
#pragma once

#include "prove/solver/specification.h"

namespace doppio::symbolic {

// Why reasoning about `roots` cannot be relied on; empty if it can. Only the equations that they lead to count.
std::string flaw_in_footing(Specification& specification, std::vector<Id> roots);

}  // namespace doppio::symbolic

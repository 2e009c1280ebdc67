// `==` takes "not known to be equal" for "different". Where a `true` needs that, it is a case like any other.
#pragma once

#include "prove/audit/passage.h"
#include "prove/cover/generators.h"
#include "rewrite/engine.h"

namespace doppio::audit {

// Whether the specification says, in one of the customary ways, that two normal forms are different values.
bool are_meant_to_differ(const Generators& generators, const Expr& a, const Expr& b);

std::vector<Presumption> presumptions_of(const Generators& generators, const std::vector<Doubt>& doubts);

}  // namespace doppio::audit

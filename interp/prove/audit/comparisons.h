// `==` takes "not known to be equal" for "different". Where a `true` needs that, it is a case like any other.
#pragma once

#include "prove/audit/passage.h"
#include "prove/audit/score_report.h"
#include "prove/cover/generators.h"
#include "rewrite/engine.h"
#include "solve/answer.h"

namespace doppio::audit {

// Whether the specification says, in one of the customary ways, that two normal forms are different values.
bool are_meant_to_differ(const Generators& generators, const Expr& a, const Expr& b);

// Fills in `passage.presumed`, right after the reduction that gave the doubts. Gives the provisos of that proof.
std::vector<SideCondition> add_presumptions(Engine& engine, const Generators& generators, Passage& passage,
                                            const std::vector<Doubt>& doubts, std::vector<Finding>& findings);

}  // namespace doppio::audit

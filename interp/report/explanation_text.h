// Explanations as text: of a reduction that did not end, and of a result that is not `true`.
#pragma once

#include "inspect/runaway.h"
#include "inspect/why.h"

namespace doppio {

// Lines for the hint of the message that the reduction was stopped.
std::string describe_runaway(const Module& module, std::span<const inspect::Repeated> repeated);
// Comments, and then the blocks of the split, so that all of it can be pasted into a file.
std::string describe_explanation(const Module& module, const Expr& term, const Reduction& reduction,
                                 const inspect::Explanation& explanation);

// The same for a goal of a score, after the cases in which it is not `true` yet. No result is shown as an exclusive or.
std::string describe_stuck_goal(const Module& module, const Expr& term, const Reduction& reduction,
                                inspect::Explanation explanation);

}  // namespace doppio

// Explanations as text: of a reduction that did not end, of a result that is not `true`, and of faulty definitions.
#pragma once

#include "prove/explain/definitions.h"
#include "prove/explain/runaway.h"
#include "prove/explain/why.h"
#include "support/diagnostic.h"

namespace doppio {

// Lines for the hint of the message that the reduction was stopped.
std::string describe_runaway(const Module& module, std::span<const Repeated> repeated);
// Comments, and then the blocks of the split, so that all of it can be pasted into a file.
std::string describe_explanation(const Module& module, const Expr& term, const Reduction& reduction,
                                 const Explanation& explanation);
// A warning, or a note if it is not decided.
Diagnostic describe_missing_case(const Module& module, const MissingCase& missing);
Diagnostic describe_overlap(const Module& module, const Overlap& overlap);

}  // namespace doppio

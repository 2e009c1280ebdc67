// Follows the advice of the search for gaps, and has the kernel check each split and each instance. Nothing here is
// trusted.
#pragma once

#include "kernel/kernel.h"
#include "prove/cover/gaps.h"
#include "solve/solver.h"

namespace doppio {

// That a pattern is covered. `general` says the same on the widest sort of integers, for a number that is known to be
// of a lower sort only by a case.
struct CoveredPattern {
  ValuePattern pattern;
  Hypothesis exact;
  Hypothesis general;
};

struct CaseProof {
  std::optional<kernel::Judgement> judgement;
  ValuePattern open{};  // If there is none: the case at which it stopped.
  Reasons reasons{};
};

// That `goal`, a predicate on different variables, follows from the patterns.
CaseProof prove_by_cases(Solver& solver, const Expr& goal, std::span<const CoveredPattern> patterns);

}  // namespace doppio

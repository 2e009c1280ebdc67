// Finds the lemmas that make the goals inductive, in ever richer languages (see learner.h).
#pragma once

#include "prove/inference/definitions.h"

namespace doppio::solve::infer {

// Proves the predicates of the definitions, with the goals or alone, and says whether it could.
using Judge = FunctionRef<bool(const Definitions&, bool with_goals)>;

// Nothing if the judge has accepted some lemmas with the goals. Otherwise it may have been given some alone.
// When short lemmas do not do, it calls `refute`, and stops if that says true.
std::optional<reason::NothingInferred> infer_lemmas(Obligations& obligations, Judge judge, FunctionRef<bool()> refute);

// A few candidates that are false in the first state of `step`, and true in all the reachable states that it meets.
Definitions suggest_lemmas(Obligations& obligations, const Counterexample& step);

}  // namespace doppio::solve::infer

// Induction on a built-in natural number, which has no constructors to follow. The hypothesis is taken at the arguments
// that the recursive calls of the conjecture's operators get, wherever the number is less there.
#pragma once

#include "solve/lemmas/induction_attempt.h"

namespace doppio::solve {

// `unknowns` has one for each variable of `formula`, in the order of `TermPool::leaves`.
std::optional<InductiveProof> induct_on_number(Prover& prover, const LemmaLibrary& library, Id formula,
                                               const Replacements& unknowns);

}  // namespace doppio::solve

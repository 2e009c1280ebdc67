// Finds the lemmas that make the goals inductive. The candidates are short clauses that hold in all small reachable
// states. Starting from the goals, it proves whatever a proof has used, and drops the candidates that fail; what
// remains lies within the largest inductive subset (Flanagan and Leino's Houdini, on demand).
#pragma once

#include "prove/invariant/obligations.h"

namespace doppio::solve {

// None if it finds no set that will do.
std::vector<Claim> infer_lemmas(Obligations& obligations);
// A few candidates that are false in the first state of `step`.
std::vector<Claim> suggest_lemmas(Obligations& obligations, const Counterexample& step);
// Declares and defines a predicate for each in `scratch`, a layer over the module of `terms`.
std::vector<Axiom> define_lemmas(TermPool& terms, std::span<const Claim> lemmas, Module& scratch);

}  // namespace doppio::solve

// CafeOBJ brings each Boolean term into its exclusive-or form, arguments first, and is slow on a long one even if
// another argument decides the whole. This finds where that would happen, so that a score can split its case further.
#pragma once

#include "solve/normaliser.h"

namespace doppio::solve {

// An atom whose value would shorten the first long form in `formula`, or a condition that keeps an equation from
// applying: to CafeOBJ an undecided `if` may have no sort. None if there is neither.
Id atom_in_the_way(Normaliser& normaliser, Id formula);

}  // namespace doppio::solve

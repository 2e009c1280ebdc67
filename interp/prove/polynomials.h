// CafeOBJ brings each Boolean term into its exclusive-or form, arguments first, and is slow on a long one even if
// another argument decides the whole. This finds where that would happen, so that a score can split its case further.
#pragma once

#include "solve/normaliser.h"

namespace doppio::solve {

// An atom whose value would shorten the first long form in `formula`; None if it has no long one.
Id atom_of_long_polynomial(Normaliser& normaliser, Id formula);

}  // namespace doppio::solve

// Equality of terms as they are held, which is finer than equality modulo the equational attributes.
#pragma once

#include "term/terms.h"

namespace doppio {

// Whether nothing can tell the two apart: they are equal, and also written in the same order and grouping, and
// evaluated in the same places. Then they have the same hash.
bool same_representation(Terms& terms, Term a, Term b);

}  // namespace doppio

// A plain check of a path that is about to be shown. It shares nothing with the search that found the path.
#pragma once

#include "explore/temporal/structure.h"

namespace doppio::temporal {

// Whether each step is one of the structure's, the loop is fair, and the formula holds by its definition.
// A finite path must settle the formula within itself.
bool is_fair_witness(Structure& structure, const Formulas& formulas, FormulaId formula, const Path& path);

}  // namespace doppio::temporal

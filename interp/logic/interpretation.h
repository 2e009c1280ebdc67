// A model of some hypotheses, given by what it makes of the things that a model chooses. Constructors are free in it.
// Invariant: an interpretation that is well formed defines a model of the definitions, by its form alone. That it also
// satisfies the hypotheses has to be proved.
#pragma once

#include "logic/equations.h"

namespace doppio::logic {

struct Interpretation {
  // All the values of some open sorts that have no constructors but constants. The other open sorts have endlessly
  // many.
  std::vector<std::pair<SortId, Ids>> domains{};
  // An unknown operator on different variables, and a term over those that has no operator that a model chooses.
  Replacements bodies{};
  // A call on values, and its value. No equation defines it.
  Replacements table{};
};

// What makes `interpretation` a model of `hypotheses`; nothing if it is not well formed. The proofs may take all
// constructors for free.
std::optional<std::vector<Sequent>> model_obligations(const Equations& equations, const EquationList& hypotheses,
                                                      const Interpretation& interpretation);

}  // namespace doppio::logic

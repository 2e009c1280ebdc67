// What holds in every module without being written there: built-in operators have their meaning, and different terms
// of free constructors are different values. Each function takes one step at the top of a term.
#pragma once

#include <functional>

#include "logic/equations.h"

namespace doppio::logic {

// Reduces a built-in operator on literals in the module of the prelude that declares it.
using Calculator = std::function<Expr(const Module&, const Expr&)>;

// The value of a built-in operator on literals at one of the prelude's ranks, or of a test that sorts decide. None if
// there is no such step.
Id evaluate_builtin(const Values& values, const Calculator& calculator, Id term);

// Which constructors build different values.
enum class Freeness {
  OfTightSorts,  // So it is in every model.
  OfAllSorts,    // So it is in the model that identifies nothing.
};

struct Decomposition {
  Id result = Id::None;  // None if nothing can be said.
  Id guard = Id::True;   // That no equation rewrites a side.
};
// A simpler formula that `equality`, of the shape `Same`, is equivalent to wherever the guard holds.
Decomposition decompose(const Equations& equations, Freeness freeness, Id equality);

}  // namespace doppio::logic

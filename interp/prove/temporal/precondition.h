// What the states of a region must be like to take a step, or to take it into another region.
#pragma once

#include "prove/temporal/symbolic_system.h"

namespace doppio::temporal {

struct Precondition {
  Exprs conditions;  // Over the variables of the shape.
  // Variables of the shape that are too general to tell.
  Expr needs_constructor{};
  Expr needs_sign{};          // A natural number that has to be known to be zero or not.
  bool is_sufficient = true;  // Every instance that satisfies the conditions takes the step.
};

// With no `target`, for taking the step at all.
Precondition precondition_of(SymbolicSystem& system, const Expr& shape, const Transition& transition,
                             const Region* target);

}  // namespace doppio::temporal

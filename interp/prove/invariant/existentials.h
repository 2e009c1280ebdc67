// Invariants that claim something "for some value" of an argument.
#pragma once

#include "prove/verify.h"

namespace doppio {

// The same request, where the arguments that the `calls` name `?X` are existential. It is on a block that declares a
// Skolem operator for each. The calls are of its predicates, proved or assumed, on different variables.
VerifyRequest with_witnesses(VerifyRequest request, const Exprs& calls);

inline bool is_existential(const Expr& argument) {
  return argument.is_variable() && argument.name().view().starts_with('?');
}

}  // namespace doppio

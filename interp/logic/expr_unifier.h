// The unifier for terms as they are written: a Boolean connective is an operator with attributes like any other.
#pragma once

#include "term/signature.h"

namespace doppio::logic {

// What `Unifiers` says of its members holds of these.
struct ExprUnifiers {
  std::vector<Substitution> all;
  bool is_complete = true;
};

ExprUnifiers unify(const Signature& signature, const Expr& a, const Expr& b);

}  // namespace doppio::logic

// Order-sorted unification modulo associativity, commutativity and identity.
#pragma once

#include "logic/term_pool.h"

namespace doppio::logic {

struct Unifiers {
  // Each is idempotent, binds only variables of the problem, and binds each to a term of its sort. The variables that
  // it brings in do not occur in the problem.
  std::vector<Replacements> all;
  // Whether every unifier is an instance of one of `all`. It is false only if a limit was reached, as when a list
  // variable recurs, or if a sort is required of a term whose ranks are irregular or disagree with associativity.
  bool is_complete = true;
};

// Only `Shape::Variable` leaves are bound, and `a` and `b` may share them. `Same` and `Iff` are commutative.
Unifiers unify(TermPool& terms, Id a, Id b);

}  // namespace doppio::logic

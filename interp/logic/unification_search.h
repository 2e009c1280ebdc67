// The rules of order-sorted unification, and a depth-first search with them: Stickel's reduction to a Diophantine
// equation for bags, Levi's lemma for lists, and case splits for identities and sorts.
// Invariant: a rule replaces a problem by others that together have the same solutions.
#pragma once

#include "logic/term_pool.h"

namespace doppio::logic {

struct TermPair {
  Id left;
  Id right;
};

// A quick test that allocates nothing. If it holds, the terms have no unifier.
bool clash(const TermPool& terms, Id a, Id b);

// Gives `found` the values of `variables`, which are all those of the equations, under one unifier after another, until
// it returns false. New variables have names that cannot be written. Returns whether the unifiers were a complete set,
// which they are not if `steps_left` has run out.
bool search_unifiers(TermPool& terms, std::span<const TermPair> equations, const std::vector<Id>& variables,
                     std::int64_t& steps_left, FunctionRef<bool(const std::vector<Id>&)> found);

}  // namespace doppio::logic

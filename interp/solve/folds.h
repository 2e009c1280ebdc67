// Recursion over a list or a multiset, read as quantification. A literal that is false of the empty collection says
// that some member has a property, and one that is true of it says that all have. That covers "all", "some", "each two"
// and bounds on a count or a sum, whatever further parameters they take.
//
// A probe supposes that the first member is the witness that some literal asks for, and lets the case search apply the
// other literals to it. The few that this needs are a conjecture, which induction then has to prove: the reading only
// chooses the lemma, and nothing rests on it.
#pragma once

#include "solve/induction.h"

namespace doppio::solve {

struct FoldSearch {
  std::span<const Premise> premises;
  unsigned witnesses;                 // How many it may still suppose, one inside the other.
  bool may_bound;                     // Whether it may look for bounds.
  std::span<const Id> passed_over{};  // An outer probe has had these literals, so they ask for no witness here.
};

// Instances of lemmas that are new to the case: one that contradicts it, or else bounds on its counts and sums.
std::vector<LemmaInstance> find_fold_lemmas(Normaliser& normaliser, const CaseState& state, const FoldSearch& search);

}  // namespace doppio::solve

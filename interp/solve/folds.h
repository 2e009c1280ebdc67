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
  const Problem& problem;
  unsigned witnesses;  // How many it may still suppose, one inside the other.
  // In a step of a system, the premises are its invariants. In a probe, an outer search has had the assumptions, so
  // they ask for no witness again.
  enum class Place { Step, Lemma, Probe } place;
};

struct FoldResult {
  // Instances of lemmas: one that contradicts the case, or else bounds on its counts and sums.
  std::vector<LemmaInstance> lemmas{};
  bool needs_more_witnesses = false;
};

FoldResult find_fold_lemmas(Normaliser& normaliser, const CaseState& state, const FoldSearch& search);
// Whether each recursion that the case can come to means "all" or "some" members of a multiset. If the probes leave
// such a case open, longer collections will hardly close it.
bool has_only_quantifiers(Normaliser& normaliser, const CaseState& state);

}  // namespace doppio::solve

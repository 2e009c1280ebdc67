// Laws that tie a predicate on a collection to membership: what holds of one member may settle it, as with "some
// message has this key", or it may hold of each member, as with "all have voted". They are guessed from the sorts
// alone, and kept only if induction proves them.
#pragma once

#include "solve/case_state.h"

namespace doppio::solve {

// For the predicates of the case and of `hypotheses`. It says whether the prover has gained a lemma.
bool find_collection_laws(Normaliser& normaliser, const CaseState& state, std::span<const Id> hypotheses);

}  // namespace doppio::solve

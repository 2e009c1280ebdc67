// The terms of a case whose constructors would let something be rewritten, for a split or an induction.
#pragma once

#include "solve/case_state.h"

namespace doppio::solve {

struct Obstacle {
  // How promising a split on it is. `Needed` is finite too, and lets a call be rewritten.
  enum class Promise { Needed, Finite, Shallow, Deep, Idle };
  Id term;
  Promise promise;
  bool blocks_recursion;
  bool is_at_end = false;  // It is a sequence whose last element is needed.
};

// The most promising come first. Unless it `opens_calls`, only the sides of equalities count.
std::vector<Obstacle> find_obstacles(Normaliser& normaliser, const CaseState& state, bool opens_calls);

// The terms of the case whose constructor is as good as known, but that are not written with it: the records, and
// those that a test such as `reply?(M)` is true of.
std::vector<Id> closed_records(Normaliser& normaliser, const CaseState& state);

}  // namespace doppio::solve

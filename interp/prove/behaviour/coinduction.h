// Circular coinductive rewriting (Goguen, Lin and Rosu, 2000): two states are behaviourally equal if every
// observation of them gives equal values, or a pair of states that is an instance of one met before.
// Invariant: such a circularity is used only on a whole side or under causal operators, never under an
// observation, which is what makes it sound.
#pragma once

#include "prove/behaviour/cobasis.h"

namespace doppio {

struct Coinduction {
  enum class End { Proved, Differs, Doubted, GaveUp };
  struct Goal {
    Expr left;
    Expr right;
  };
  End end = End::Proved;
  Cobasis cobasis;
  std::vector<Goal> circularities;
  Goal remaining;
  std::optional<Doubt> doubt;
};

Coinduction prove_by_coinduction(Engine& engine, const Module& module, const Coinduction::Goal& goal,
                                 std::uint64_t rewrite_limit);

}  // namespace doppio

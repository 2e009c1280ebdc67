// Circular coinductive rewriting (Goguen, Lin and Rosu, 2000): two states are behaviourally equal if every
// observation of them gives equal values, or a pair of states that is an instance of one met before.
// Invariant: such a circularity is used only on a whole side or under causal operators, never under an
// observation, which is what makes it sound. This file and cobasis.cpp are trusted for that argument, and for no
// equality in it: those are premises that the kernel has accepted.
#pragma once

#include "prove/behaviour/cobasis.h"
#include "prove/verdict.h"

namespace doppio {

struct Coinduction {
  enum class End {
    Closed,
    Differs,
    Doubted,
    GaveUp,
    Unconfirmed,  // The engine made the right side of `remaining` from the left, and the kernel was not convinced.
    Unfounded,    // It needs a side condition that is false.
  };
  using Goal = Equality;
  End end = End::Closed;
  Cobasis cobasis;
  std::vector<Goal> circularities;
  Goal remaining;
  std::optional<Doubt> doubt;
  Reasons reasons;
  TheoremPtr theorem;  // If it is closed.

  [[nodiscard]] Verdict verdict() const { return theorem ? verdict_of(*theorem) : Verdict::Unknown; }
};

Coinduction prove_by_coinduction(Engine& engine, const ModulePtr& module, const Coinduction::Goal& goal,
                                 std::uint64_t rewrite_limit);

}  // namespace doppio

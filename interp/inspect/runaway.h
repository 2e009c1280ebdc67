// Which equations a reduction that had to be stopped was busy with. Fast code keeps no record of that, so the start of
// the reduction is run again under observation, for a bounded number of steps and a bounded time.
#pragma once

#include "rewrite/engine.h"

namespace doppio::inspect {

struct Repeated {
  // What in the text of the axiom alone lets it apply again and again.
  enum class Flaw { None, RightSideRecurs, ConditionRecurs, Permutes };
  const Axiom* axiom;
  Flaw flaw = Flaw::None;
};

// The user's axioms that were used again and again at the end of the replay, in the order of their first use.
// Empty if the replay came to an end, or was too short to tell. Only an interrupt is thrown.
std::vector<Repeated> find_repeated_axioms(Engine& engine, const Module& module, const Expr& term,
                                           ReduceOptions options);

}  // namespace doppio::inspect

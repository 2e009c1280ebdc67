// The model that a finite instance has chosen, as rewriting and the prover see it. The circuit has no part in this.
#pragma once

#include "prove/finite/instance.h"

namespace doppio::solve::finite {

// Rewrites terms in the model, and notes the choices that it has to look up.
class ModelReader {
 public:
  ModelReader(Prover& prover, const Replacements& choices);

  void offer(Replacement choice) { unread_[choice.from] = choice.to; }
  Id evaluate(Id term);

  Normaliser normaliser;
  Replacements read;

 private:
  ModelFinder finder_;
  HashMap<Id, Id> unread_;
};

// Whether the formulas hold for all values, also for the numbers and lists that the instance lacks. On those, each
// operator of `choices` is given the first value of its sort.
bool holds_beyond(FiniteInstance& instance, const Replacements& choices, std::span<const Id> formulas);

}  // namespace doppio::solve::finite

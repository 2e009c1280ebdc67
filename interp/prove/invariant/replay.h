// Holds what the solver says of values against plain rewriting, which is what a user would try.
#pragma once

#include "prove/verification.h"
#include "solve/model_finder.h"

namespace doppio::solve {

// Whether plain rewriting confirms the counterexample. `system` is null for a lemma.
bool replays(Bench& bench, const System* system, const Counterexample& counterexample);

class PlainRun {
 public:
  explicit PlainRun(Normaliser& concrete) : concrete_(concrete), finder_(concrete) {}

  // The instances that it may still try.
  std::size_t allowance = 2000;

  // A small instance of `formula`, with the `given` values for some variables, that the definitions make true, but that
  // reduces to something false. Null if none is found.
  Expr false_instance(const Expr& formula, const Replacements& given = {}, std::size_t most = 128);

 private:
  Normaliser& concrete_;
  ModelFinder finder_;
  std::shared_ptr<class Instance> plain_;
};

}  // namespace doppio::solve

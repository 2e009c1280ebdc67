// Counterexamples from a finite instance of an observational system: runs that break a goal, and steps that show that
// the goals are not inductive.
#pragma once

#include "prove/finite/simulation.h"

namespace doppio::solve::finite {

struct Finding {
  Counterexample counterexample;
  // All that the model has chosen, of which the counterexample shows what it reads.
  Replacements choices;
};

// The system has an initial state. A run is cut down until each of its steps is needed.
std::optional<Finding> simulate(FiniteInstance& instance, RandomRuns plan);

struct BoundedSearch {
  std::optional<Finding> found{};  // It is a shortest one.
  std::size_t depth = 0;           // No run with fewer steps breaks a goal.
};
// Bounded model checking (Biere and others, 1999), until it has tried that depth or spent the conflicts.
BoundedSearch search(FiniteInstance& instance, std::size_t depth, std::size_t conflicts, bool notes_left_out = false);

// A state in which the goals and the known invariants hold, and a step after which `goal` does not. Its choices include
// the observations of that state.
std::optional<Finding> break_induction(FiniteInstance& instance, const Claim& goal);

}  // namespace doppio::solve::finite

// Seeded random runs of a finite instance, one in each lane. Each run has its own liking for each action, as in swarm
// testing (Groce and others, 2012), and tends to use the values of its last steps again, so that it gets far.
#pragma once

#include "prove/finite/unrolling.h"

namespace doppio::solve::finite {

class Simulation {
 public:
  Simulation(const FiniteInstance& instance, std::uint32_t seed);

  // Initial states, in various models of the axioms. None if there is no such state.
  std::optional<Frame> initial_states();
  // Tries that many steps from `start`, of which not all are enabled. `visit` gets each frame, with the arguments of
  // its step and a valuation that looks at it, and says true to stop.
  void run(Frame start, std::size_t steps, FunctionRef<bool(const Frame&, Valuation&)> visit);

 private:
  struct Habits {
    std::vector<std::size_t> actions;  // Each as often as it is liked.
    std::vector<std::size_t> recent;   // For each sort, a value of a step that was enabled.
  };
  std::optional<Frame> initial_state();
  Habits draw_habits();
  void draw_step(Frame& frame, std::size_t lane, const Habits& habits);

  const FiniteInstance& instance_;
  std::mt19937 random_;
  Unrolling starts_;
  Valuation valuation_;
  std::vector<std::vector<std::size_t>> sort_numbers_;  // For each action and argument.
  std::size_t sorts_ = 0;
};

// The lanes of `part` that `mask` has replace those of `into`.
void blend(Signals& into, const Signals& part, const Lanes& mask);

}  // namespace doppio::solve::finite

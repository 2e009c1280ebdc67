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
    std::vector<std::size_t> thresholds;  // The running sums of the weights of the actions.
    std::vector<std::size_t> recent;      // For each sort, a value of a step that was enabled.
    bool creeps;                          // Whether numbers grow by one at a time, since a leap often ends a run.
    std::size_t shunned;                  // Picks a value that it may not use, so that a process falls behind.
  };
  struct Record {
    std::size_t tried = 0;
    std::size_t taken = 0;
  };
  std::optional<Frame> initial_state();
  Habits draw_habits();
  void draw_step(Frame& frame, std::size_t lane, const Habits& habits);

  const FiniteInstance& instance_;
  std::mt19937 random_;
  Unrolling starts_;
  Valuation valuation_;
  std::vector<std::vector<std::size_t>> sort_numbers_;  // For each action and argument.
  std::vector<bool> is_number_;
  std::vector<Record> records_;  // For each action.
};

// The lanes of `part` that `mask` has replace those of `into`.
void blend(Signals& into, const Signals& part, const Lanes& mask);

}  // namespace doppio::solve::finite

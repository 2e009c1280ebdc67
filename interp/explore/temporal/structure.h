// What a path formula is checked on: states, labelled steps, and which steps must be treated fairly.
// Both the states of a running system and the nodes of a diagram are such a structure.
#pragma once

#include "explore/state_store.h"
#include "explore/temporal/formula.h"

namespace doppio::temporal {

enum class Strength : std::uint8_t {
  Just,           // It cannot stay enabled for ever without being taken.
  Compassionate,  // It cannot be enabled again and again without being taken.
};

// What a step is labelled with. `Stutter` is the step of a state that has no other.
enum class ActionId : std::uint32_t { Stutter };

// A demand is one condition of fairness. Taking an action meets its demands, and enabling it raises them.
struct Demands {
  std::vector<Strength> strengths;
  std::vector<SmallVector<std::uint32_t, 2>> of_action{1};
};

class Structure {
 public:
  virtual ~Structure() = default;

  // These spans last until the steps of another state are first asked for.
  struct Steps {
    std::span<const StateId> targets;
    std::span<const ActionId> actions;
  };
  virtual Steps steps(StateId state) = 0;
  // The actions that are certain to be enabled.
  virtual std::span<const ActionId> enabled(StateId state) { return steps(state).actions; }
  // Whether an assertion or a quantified formula, possibly negated, may hold.
  virtual bool satisfies(StateId state, FormulaId literal) = 0;
  [[nodiscard]] const Demands& demands() const { return demands_; }

 protected:
  Demands demands_;
};

// A path. Step `i` leads from state `i` to the next state, or, if it is the last, back to `loop`.
// With no `loop` it is finite, has one step fewer, and stands for each of its continuations.
struct Path {
  std::vector<StateId> states;
  std::vector<ActionId> actions;
  std::optional<std::size_t> loop;
};

}  // namespace doppio::temporal

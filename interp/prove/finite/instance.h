// A finite instance of an observational system, as a circuit: a latch for each observation, and an input for each thing
// that a model or a step chooses. A step that would leave the instance, or that needs an undefined call, is not
// enabled.
#pragma once

#include <set>

#include "prove/finite/encoder.h"
#include "prove/invariant/actions.h"

namespace doppio::solve::finite {

class FiniteInstance {
 public:
  // Throws `GiveUp` if it is too large.
  // The goals and the `watched` formulas may have calls that a model chooses; later ones find new such calls undefined.
  FiniteInstance(Obligations& obligations, Sizes sizes, const Ids& watched = {});

  struct Action {
    Id call;                             // On the state, and on an unknown for each further argument.
    std::vector<const Cell*> arguments;  // Those, and then the loose calls on the state that any step reads.
    Wire is_left_out = Wire::False;      // It is chosen and may be enabled, but its result is no state of the instance.
  };

  [[nodiscard]] Obligations& obligations() const { return obligations_; }
  [[nodiscard]] TermPool& terms() const { return normaliser_.terms(); }
  [[nodiscard]] const Circuit& circuit() const { return circuit_; }
  [[nodiscard]] const std::deque<Cell>& cells(Role role) const { return encoder_.cells(role); }
  Domains& domains() { return domains_; }
  [[nodiscard]] Id state() const { return state_; }

  [[nodiscard]] const std::vector<Action>& actions() const { return actions_; }
  // Its value is the call of the action that a step takes.
  [[nodiscard]] const Cell& selector() const { return *selector_; }
  [[nodiscard]] Wire is_enabled() const { return is_enabled_; }
  // One for each latch. A step that is not enabled changes nothing.
  [[nodiscard]] const Wires& next() const { return next_; }
  [[nodiscard]] Wire is_initial() const { return is_initial_; }
  // That the choices satisfy the axioms, on the values of the instance.
  [[nodiscard]] Wire is_model() const { return is_model_; }

  // The formulas are about `Obligations::state_variable`. See `Encoder::holds`.
  Wire holds(Id formula, bool leniently, bool up_to_symmetry = false);
  Wire both(Wire a, Wire b) { return circuit_.both(a, b); }
  Wire all_hold(const Ids& formulas);  // Leniently.
  const Symbolic& encode(Id term);

  // The names of the actions of which a search has had to leave steps out. It starts with those that have no circuit.
  std::set<std::string> left_out;
  // Adds those of the frame that `valuation` looks at.
  void note_left_out(Valuation& valuation);
  // That the step is left out, and that its action is not yet among those.
  Wire is_newly_left_out();

  // The action of one lane of `frame`, applied to `state`.
  Id step(const Frame& frame, std::size_t lane, Id state) const;
  // The value of each cell of a role, in one lane.
  [[nodiscard]] Replacements table(Role role, const Signals& signals, std::size_t lane) const;

 private:
  void add_steps();
  Wire starts_at(Id term);
  void add_axioms();
  [[nodiscard]] Id on_state(Id term) const;

  Obligations& obligations_;
  Normaliser normaliser_;
  Domains domains_;
  Circuit circuit_;
  Actions planned_;
  Id state_;
  Encoder encoder_;
  std::vector<Action> actions_;
  const Cell* selector_ = nullptr;
  Wires next_;
  Wire is_enabled_ = Wire::False;
  Wire is_initial_ = Wire::False;
  Wire is_model_ = Wire::True;
};

}  // namespace doppio::solve::finite

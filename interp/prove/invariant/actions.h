// The actions of an observational system as planning knows them: a guard, and a new value for each observer. With
// these a formula about the state after an action is regressed to one about the state before it.
#pragma once

#include "prove/invariant/obligations.h"

namespace doppio::solve {

class Actions {
 public:
  Actions(Obligations& obligations, Normaliser& concrete);

  // The unknown that stands for the state before an action.
  [[nodiscard]] Id state() const { return state_; }
  [[nodiscard]] const std::vector<SymbolId>& observers() const { return observers_; }
  // Each action on that state, with variables for its other arguments.
  [[nodiscard]] const Ids& patterns() const { return patterns_; }

  // In these, `call` is an instance of a pattern.
  // Where it is false, the action leaves the state as it is.
  Id guard(Id call);
  // Whether it may change the value of an `observation` of the state.
  bool touches(Id call, Id observation);
  // The value of that after the call, given its guard.
  Id effect(Id call, Id observation);
  // Where the equations do not say what becomes of the observation, those two only guess.
  bool is_exact(Id call, Id observation);

 private:
  struct Effect {
    Ids arguments;  // Those of the action, and then those of the observer.
    Id value;       // None if nothing changes.
    bool is_exact;
  };
  const Effect& effect_of(SymbolId action, SymbolId observer);
  Id by_cases(Id term, unsigned depth, bool& is_exact);

  Normaliser& normaliser_;
  TermPool& terms_;
  Id state_;
  std::vector<SymbolId> observers_;
  Ids patterns_;
  HashMap<SymbolId, Id> general_calls_;  // Of the actions and the observers, on unknowns.
  std::map<std::pair<SymbolId, SymbolId>, Effect> effects_;
};

}  // namespace doppio::solve

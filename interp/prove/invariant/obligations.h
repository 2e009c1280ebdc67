// The formulas that make some claims an inductive invariant of a system, in either style.
#pragma once

#include "prove/solver/questions.h"
#include "prove/verify.h"

namespace doppio::symbolic {

// `body` holds where the state matches `state`, a variable or a constructor on variables, for all its other variables.
struct Claim {
  std::string name;
  Id state;
  Id body;
};

struct StepObligation {
  std::string title;
  Problem problem;
  const SymbolicStep* step = nullptr;  // Null for the initial states.
  Id before = Id::None;
  Id after = Id::None;
  Ids parameters{};  // The unknowns that stand for the further arguments of the claim.
};

class Obligations {
 public:
  // Throws an `Error` if the request describes no system.
  Obligations(Solver& solver, const VerifyRequest& request, const Knowledge& knowledge);

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] bool has_actions() const { return system_.style == System::Style::Observational; }
  [[nodiscard]] const std::vector<Claim>& goals() const { return goals_; }
  // Where every run starts; None if a predicate says that.
  [[nodiscard]] Id initial_state() const { return initial_states_.empty() ? Id::None : initial_states_[0]; }
  // Each applied to the variable `state` and to variables for its other arguments.
  [[nodiscard]] const std::vector<Id>& observers() const { return observers_; }
  [[nodiscard]] Id state_variable() const { return goals_[0].state; }
  Specification& specification() { return specification_; }

  // None if the state does not have the shape that the claim is about.
  Id at(const Claim& claim, Id state);
  // One for each kind of initial state, and one for each step.
  [[nodiscard]] std::size_t count() const {
    return std::max<std::size_t>(initial_states_.size(), 1) + system_.moves.steps.size();
  }
  StepObligation make(std::size_t index, const Claim& goal, std::span<const Claim> assumed);

 private:
  void find_actions(const VerifyRequest& request);
  void find_observers();
  Claim claim_of(const Operator* predicate);
  Id with_unknowns(Id term, Replacements& unknowns);

  Specification& specification_;
  TermPool& terms_;
  System system_;
  // The one that was given, then the constructors that make a state from other data, which may hold a state.
  Ids initial_states_;
  std::vector<Id> observers_;
  std::vector<Claim> goals_;
  std::vector<Claim> known_;
  std::vector<Premise> lemmas_;
};

}  // namespace doppio::symbolic

// The formulas that make some claims an inductive invariant of a system, in either style.
#pragma once

#include "prove/verify.h"
#include "solve/case_search.h"
#include "solve/model_finder.h"

namespace doppio::solve {

// `body` holds where the state matches `state`, a variable or a constructor on variables, for all its other variables.
struct Claim {
  std::string name;
  Id state;
  Id body;
  // If it has existential arguments: the formula with variables for them, and the Skolem terms that `body` has instead.
  Id open = Id::None;
  Replacements witnesses{};
};

struct StepObligation {
  std::string title;
  Problem problem;
  const Step* step = nullptr;  // Null for the initial states.
  Id before = Id::None;
  Id after = Id::None;
  Ids parameters{};         // The unknowns that stand for the further arguments of the claim.
  Replacements unknowns{};  // For those, and for the variables of the step.
  Id denial = Id::None;     // If the claim is existential: the premise that no values will do.
};

// Throws an `Error` if the request describes no system.
System system_of(const Reading& reading, const VerifyRequest& request);

class Obligations {
 public:
  Obligations(Bench& bench, const VerifyRequest& request, const Knowledge& knowledge);

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] bool has_actions() const { return system_.style == System::Style::Observational; }
  [[nodiscard]] const std::vector<Claim>& goals() const { return goals_; }
  // Where every run starts; None if a predicate says that.
  [[nodiscard]] Id initial_state() const { return initial_state_; }
  // Each applied to the variable `state` and to variables for its other arguments.
  [[nodiscard]] const std::vector<Id>& observers() const { return observers_; }
  [[nodiscard]] Id state_variable() const { return state_variable_; }
  Prover& prover() { return prover_; }
  // What has been proved before: the invariants of this system, and the lemmas of its module.
  [[nodiscard]] const std::vector<TheoremPtr>& known() const { return known_theorems_; }
  // Those invariants, and the predicates that are assumed.
  [[nodiscard]] const std::vector<Claim>& known_claims() const { return known_; }
  [[nodiscard]] const std::vector<Premise>& lemmas() const { return lemmas_; }

  // Those of the request that have to be assumed, since they are neither goals nor known.
  [[nodiscard]] const std::vector<const Operator*>& assumed() const { return assumed_; }

  // Whether a goal has an existential argument. Values at which it is false then refute nothing.
  [[nodiscard]] bool seeks_witnesses() const;
  // What it means to assume the predicate, as the kernel wants it.
  [[nodiscard]] Expr formula_of(const Operator* predicate) const;

  // None if the state does not have the shape that the claim is about.
  Id at(const Claim& claim, Id state);
  // One for each kind of initial state, and one for each step.
  [[nodiscard]] std::size_t count() const { return system_.origins.size() + system_.moves.steps.size(); }
  StepObligation make(std::size_t index, const Claim& goal, std::span<const Claim> assumed);
  // By the search, or else by the advice of the request.
  Attempt prove(const StepObligation& obligation, Effort effort);

 private:
  void find_observers();
  Attempt try_numbers(const StepObligation& obligation, Effort effort);
  Claim claim_of(const Operator* predicate);
  void name(const Exprs& variables, Replacements& unknowns);

  TermPool& terms_;
  std::vector<kernel::Witness> witnesses_;
  std::vector<Advice> advice_;
  System system_;
  Prover prover_;
  Id state_variable_;
  Id initial_state_ = Id::None;
  std::vector<TheoremPtr> known_theorems_;
  std::vector<Id> observers_;
  std::vector<Claim> goals_;
  std::vector<Claim> known_;  // And the assumed ones.
  std::vector<const Operator*> assumed_;
  std::vector<Premise> lemmas_;
};

}  // namespace doppio::solve

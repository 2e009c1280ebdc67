// That a temporal formula holds on the fair paths from some states.
#pragma once

#include "explore/temporal/rule_fairness.h"
#include "prove/system.h"

namespace doppio::temporal {

struct Claim {
  explicit Claim(ModulePtr context) : module(std::move(context)), fairness(*module) {}

  ModulePtr module;
  RuleFairness fairness;
  Formulas formulas;
  Expr state;              // The variable that assertions speak of.
  Expr start;              // A state; null if the claim is about all that satisfy
  Expr initial_condition;  // this assertion.
  FormulaId formula = FormulaId::True;

  [[nodiscard]] Expr at(const Expr& assertion, const Expr& term) const {
    return substitute(assertion, {{state, term}});
  }
  // Its other variables. The claim is about all their values, which do not change along a path.
  [[nodiscard]] Exprs parameters() const;
  // The formula without an outer `A`; nothing if it has another quantifier.
  [[nodiscard]] std::optional<FormulaId> linear_formula() const;
};

// The invariants that are known to hold from the claim's start states.
std::vector<const Operator*> invariants_for(const Claim& claim, const Knowledge& knowledge);
// Of a claim that is proved: each `p` for which it says `[] p(S, ...)` of distinct variables.
void keep_invariants(Knowledge& knowledge, const Claim& claim, const std::vector<std::string>& trusted);

}  // namespace doppio::temporal

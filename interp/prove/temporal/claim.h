// That a temporal formula holds on the fair paths from some states.
#pragma once

#include "explore/temporal/rule_fairness.h"
#include "prove/graph_argument.h"
#include "prove/knowledge.h"

namespace doppio::temporal {

struct Claim {
  Claim(ModulePtr context, Span where) : module(std::move(context)), span(where), fairness(*module) {}

  ModulePtr module;
  Span span;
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
std::vector<TheoremPtr> invariants_for(const Claim& claim, const logic::Reading& reading, const Knowledge& knowledge);
// Keeps each `p` of which the claim says `[] p(S, ...)`, for distinct variables, with the provisos of `theorem`, which
// establishes the claim. `argument` is about the claim's module.
void keep_invariants(Knowledge& knowledge, const Claim& claim, const TheoremPtr& theorem, GraphArgument& argument);

}  // namespace doppio::temporal

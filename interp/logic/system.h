// A transition system, in either style, and what it takes for predicates to be an inductive invariant of it.
#pragma once

#include "logic/places.h"

namespace doppio::logic {

// The states that runs start from. One of the two is null.
struct Start {
  Expr state{};
  const Operator* predicate = nullptr;
  friend bool operator==(const Start&, const Start&) = default;
};

struct System {
  enum class Style { Rules, Observational };
  Style style = Style::Rules;
  const Sort* state = nullptr;
  Start start{};
  // Every state that no step leads to is an instance of the `after` of one of these, which have no `before`.
  std::vector<Step> origins{};
  Steps moves{};
  Exprs composites{};  // Calls of the actions that only compose others, and so have no steps of their own.
  friend bool operator==(const System&, const System&) = default;
};

// The system of the module's transition rules.
System read_rules(const Reading& reading, const Sort* state, const Start& start);
// The steps are those of the rules if any applies to a state. Otherwise each operator that leads to a state is an
// action, unless it only composes others; then there may be no steps at all.
System read_system(const Reading& reading, const Sort* state, const Start& start);

// That `predicate` holds of `state`, a term of the sort `state_sort`. Its further arguments are variables that no file
// can name, which `parameters` gets.
Expr invariant_at(const Signature& signature, const Operator* predicate, const Sort* state_sort, const Expr& state,
                  Exprs* parameters = nullptr);

}  // namespace doppio::logic

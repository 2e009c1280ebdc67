// The observations that suffice to tell states apart, found from the equations of a module.
#pragma once

#include "prove/behaviour/premises.h"

namespace doppio {

using Operators = std::vector<const Operator*>;

struct Cobasis {
  // Every attribute, and the fewest methods that with them tell apart all that the behavioural operators do.
  Operators observations;
  // The operators on states whose result, to any depth of observation, depends on the arguments to that depth only.
  Operators causal;
  // The values of observations from which each of these follows. They all hold.
  Equalities why_sufficient;
  Equalities why_causal;
};

Cobasis find_cobasis(Engine& engine, const Module& module, Premises& premises);

// Whether every declaration that the head of `term` may mean is one of `operators`.
bool has_head_among(const Signature& signature, const Expr& term, const Operators& operators);

}  // namespace doppio

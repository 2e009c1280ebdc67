// Proofs take equations to apply to the values of arguments. These are the ways in which a module can make rewriting
// do otherwise.
#pragma once

#include "logic/equations.h"

namespace doppio::logic {

// Whether its `strat:` lets an equation take an unevaluated argument whose value an earlier equation would take.
bool is_tried_too_early(const Equations& equations, SymbolId symbol);
// Whether the `strat:` of a constructor leaves an argument unevaluated where an axiom, or one of `terms`, has a call.
// Its sort may then have endless values, and equal values that look different.
bool may_hold_a_call(const Values& values, SymbolId constructor, const Exprs& terms);
// Whether a `:=` in its condition has a pattern that can match in several ways.
bool matches_ambiguously(const Values& values, const Equation& equation);
// Whether a `beq` identifies hidden states of the kind, which rewriting does under observations only.
bool has_behavioural_equation(const Equations& equations, SortId sort);

}  // namespace doppio::logic

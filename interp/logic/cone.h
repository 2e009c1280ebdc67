// All that a claim depends on, and the side conditions under which running the module agrees with a proof of it.
//
// A proof gives an undefined call some value of its sort. Rewriting leaves it stuck, which does harm only where being
// stuck is taken for an answer: by `_==_`, or by an equation that applies because an earlier one did not. So a call has
// to be defined if its result can come to such a place, if it goes into a state, or if proofs may split it into the
// values of its sort. The guards of a call are those of PVS's type-correctness conditions.
#pragma once

#include "logic/conditions.h"

namespace doppio::logic {

// A term that running the module evaluates for a claim. Its variables stand for any values.
struct Root {
  Expr term;
  Span span{};
  Ids guards{};                 // On the unknowns that are named like its variables.
  const Sort* state = nullptr;  // If set, it becomes a state of this sort.
};

struct Cone {
  std::vector<SymbolId> symbols;
  std::vector<SortId> sorts;
  EquationList axioms;  // The consequences and hypotheses that rewriting may apply.
  ConditionIds conditions;
};

// What the variables of the roots range over. A fault in a definition that the proof does not rest on is harmless to a
// claim about runs, as long as no run comes to it.
enum class Range { AllValues, Runs };

// `more` are further terms whose definitions count. An overlap of which `is_shown` says true is no reason for an order.
Cone find_cone(const Equations& equations, const Overlaps& overlaps, const Conditions& conditions,
               std::span<const Root> roots, std::span<const Id> more, Range range,
               FunctionRef<bool(ConditionId)> is_shown);

}  // namespace doppio::logic

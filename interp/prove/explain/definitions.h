// Checks on how equations define their operators: that they leave no case out, and that they agree where they overlap.
// Both look at the user's equations in the module and in all that it imports.
#pragma once

#include "prove/cover/pattern.h"
#include "prove/solver.h"

namespace doppio {

struct MissingCase {
  enum class Kind {
    NoEquation,  // No left side matches `call`.
    Conditions,  // For `values`, the conditions of all the equations that match it are false.
    Undecided,
    More,  // Stands for the cases of the operator beyond the first few.
  };
  Kind kind;
  const Operator* op;
  ValuePattern call;
  Case values{};
};

std::vector<MissingCase> find_missing_cases(Engine& engine, const ModulePtr& module);

// Two equations, or one in two ways, rewrite `term`.
struct Overlap {
  const Axiom* first;
  const Axiom* second;
  Expr term;
  Expr first_result;
  Expr second_result;
  bool decided;   // If not, the results were neither shown to be equal nor to differ.
  Case values{};  // For which both conditions hold and the results differ.
};

// At most one for each pair of equations.
std::vector<Overlap> find_overlaps(Engine& engine, const ModulePtr& module);

}  // namespace doppio

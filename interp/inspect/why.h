// What `why` says of a result that is stuck or is not `true`. A split is offered only after each of its cases has been
// reduced, so what it promises is what pasting it gives.
#pragma once

#include "inspect/obstacles.h"

namespace doppio::inspect {

struct SplitCase {
  ModulePtr layer;  // Its operators are the new constants of the case.
  Axiom assumption;
  Expr result;  // Null if it takes long to reach.
};

struct CaseSplit {
  Expr subject;
  bool is_recursive = false;  // It is on the constructors of a sort that has values of any size.
  std::vector<SplitCase> cases{};
};

// `term` is false, since `axiom` rewrites it to the term of the next step, or to one that holds it.
struct FalseStep {
  Expr term;
  const Axiom* axiom = nullptr;
};

struct Explanation {
  std::vector<StuckTerm> stuck;    // The most telling first.
  std::vector<FalseStep> falsity;  // For the result `false`.
  std::optional<CaseSplit> split;
};

Explanation explain(Engine& engine, const ModulePtr& module, const Expr& term, const Reduction& reduction);

}  // namespace doppio::inspect

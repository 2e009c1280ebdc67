// What a module has gained since a theorem was proved. A proof by induction or by cases need not hold of values that
// came later, and a later equation may take terms from those that the proof used.
#pragma once

#include "prove/citp/evaluator.h"

namespace doppio::citp {

// A set of declarations. Their modules have to outlive it.
struct Declarations {
  HashSet<const Axiom*> axioms;
  HashSet<const Operator*> operators;
  std::vector<Subsort> subsorts;
  HashSet<const Sort*> sorts;

  // Adds all that `module` sees now.
  void add(const Module& module);
};

// Names each declaration of `module` that is not `known` and may add to or change what is: "the new constructor `c`".
// `consequences` are passed over.
std::vector<std::string> growth(const Tools& tools, const ModulePtr& module, const Declarations& known,
                                const Declarations& consequences);

}  // namespace doppio::citp

// The attempt to show that "all attributes agree" is preserved by every method. If it is, it is behavioural
// equivalence, and `=*=` can be defined by it.
#pragma once

#include "rewrite/engine.h"

namespace doppio {

struct CongruenceAttempt {
  enum class Standing {
    Failed,
    Judged,  // Each case came out, but with the help of `==` or of built-in laws on values that are not known.
    Proved,
  };
  struct Case {
    Expr observation;  // An attribute after a method.
    bool agrees;
  };
  Standing standing = Standing::Proved;
  std::vector<Axiom> definition;  // Of `=*=`: an equation for each hidden sort that has attributes.
  std::vector<Case> cases;
  ModulePtr scratch;  // The cases are its terms.
};

// Nothing if the module declares no behavioural operator, or sees no attribute.
std::optional<CongruenceAttempt> attempt_congruence(Engine& engine, const ModulePtr& module);

}  // namespace doppio

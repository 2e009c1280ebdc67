// The attempt to show that "all attributes agree" is preserved by every method. If it is, it is behavioural
// equivalence, and `=*=` can be defined by it.
#pragma once

#include "kernel/theorem.h"
#include "rewrite/engine.h"

namespace doppio {

struct CongruenceAttempt {
  enum class Standing {
    Failed,
    Judged,  // Each case came out, but by `==`, by built-in laws or by steps that the kernel did not accept.
    Proved,  // The kernel has accepted each case.
  };
  struct Case {
    Expr observation;  // An attribute after a method.
    bool agrees;
  };
  Standing standing = Standing::Proved;
  std::vector<Axiom> definition;  // Of `=*=`: an equation for each hidden sort that has attributes.
  std::vector<Case> cases;
  std::vector<logic::SideCondition> provisos;  // If it is proved.
  ModulePtr scratch;                           // The cases are its terms.
};

// Nothing if the module declares no behavioural operator, or sees no attribute.
std::optional<CongruenceAttempt> attempt_congruence(Engine& engine, const ModulePtr& module);

}  // namespace doppio

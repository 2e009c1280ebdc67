// Whether some patterns leave out a way to instantiate a term, modulo A, C and identity.
//
// The patterns cover the subject if, for every ground substitution of its variables, some pattern is the subject under
// a more general one. For a rule's left side this asks for every match, not only for every state: a state that the
// rule matches in two ways has two successors, and each has to be seen.
#pragma once

#include "prove/cover/generators.h"
#include "prove/cover/pattern.h"
#include "rewrite/engine.h"

namespace doppio {

struct Gaps {
  // Instances of the subject, each with a ground instance that is not covered. They complete the cover if it is
  // decided.
  std::vector<ValuePattern> missing;
  bool decided = true;

  [[nodiscard]] bool is_covered() const { return decided && missing.empty(); }
};

Gaps find_gaps(Engine& engine, const ModulePtr& module, const Expr& subject, std::span<const ValuePattern> patterns);

}  // namespace doppio

// Inferred lemmas as a user would write them: predicates on the state, with the recursions over multisets that they
// need.
#pragma once

#include "prove/inference/teacher.h"

namespace doppio::solve::infer {

struct Definitions {
  ModulePtr module;  // A block on the module of the request.
  std::vector<Axiom> equations{};
  std::vector<const Operator*> predicates{};
};

Definitions define(const ModulePtr& module, TermPool& terms, Language& language, const Lemmas& lemmas);

}  // namespace doppio::solve::infer

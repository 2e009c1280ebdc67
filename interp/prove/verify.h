// The methods of `verify` and `lemma`.
#pragma once

#include "prove/knowledge.h"
#include "prove/verification.h"
#include "rewrite/engine.h"

namespace doppio {

struct VerifyRequest {
  ModulePtr module;
  std::vector<const Operator*> predicates;
  Expr initial_state{};  // One of these two is null.
  const Operator* initial_predicate = nullptr;
  bool infer = false;
  Span span{};
  // Taken on trust, for all values of their arguments: invariants, and facts about data.
  std::vector<const Operator*> assumed{};
};

// These fill in `proof`, which has its claim and its module, as they go: a limit may end them at any point.
// The theorem is about the module of the request, where that of `proof` may be about a block with inferred lemmas.
TheoremPtr prove_invariant(const VerifyRequest& request, Engine& engine, const Knowledge& knowledge,
                           Verification& proof);
void prove_lemma(const Expr& formula, Engine& engine, const Knowledge& knowledge, Verification& proof);

}  // namespace doppio

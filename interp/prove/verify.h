// The methods of `verify` and `lemma`.
#pragma once

#include "kernel/kernel.h"
#include "prove/knowledge.h"
#include "prove/verification.h"
#include "rewrite/engine.h"

namespace doppio {

namespace solve {
class Prover;
struct StepObligation;
}  // namespace solve

// Another way to prove an obligation, such as a script, for when the search finds none.
using Advice = std::function<std::optional<kernel::Judgement>(solve::Prover&, const solve::StepObligation&)>;

struct VerifyRequest {
  ModulePtr module;
  std::vector<const Operator*> predicates;
  Expr initial_state{};  // One of these two is null.
  const Operator* initial_predicate = nullptr;
  bool infer = false;
  Span span{};
  // Taken on trust, for all values of their arguments: invariants, and facts about data.
  std::vector<const Operator*> assumed{};
  std::vector<kernel::Witness> witnesses{};  // The existential arguments of all these predicates.
  std::vector<Advice> advice{};
  const Sort* state_sort = nullptr;  // If there are no predicates to tell it.
  // Gets a proof that has failed, before a long search for a counterexample.
  std::function<void(const Verification&)> show_so_far{};
};

// These fill in `proof`, which has its claim and its module, as they go: a limit may end them at any point.
// The theorem is about the module of the request, where that of `proof` may be about a block with inferred lemmas.
TheoremPtr prove_invariant(const VerifyRequest& request, Engine& engine, const Knowledge& knowledge,
                           Verification& proof);
void prove_lemma(const Expr& formula, Engine& engine, const Knowledge& knowledge, Verification& proof);

}  // namespace doppio

// Follows a closed tree of goals as advice, to find a proof that the kernel accepts. Nothing here is trusted.
//
// It goes down from the root with the claim itself, which no tactic changes. A split puts its case in front of the
// claim as a premise, a lemma or a hypothesis becomes a fact, and the solver proves the claim at each leaf.
// Invariant: a judgement assumes only hypotheses of the inductions around it, and `false` if it has a gap.
#pragma once

#include "kernel/kernel.h"
#include "prove/citp/evaluator.h"
#include "prove/verify.h"

namespace doppio::citp {

struct Replay {
  // Of the sentence, on the unknowns that are named like its variables. None if the kernel has no rules for it.
  std::optional<kernel::Judgement> proof;
  Caveats gaps;                 // The steps that were not confirmed. The proof may do without some.
  bool fails_only_if_unlisted;  // Each gap says that a loose sort has no unlisted values.
  bool is_by_hand = true;       // No `SOLVE` was needed, and the solver has proved no lemma that was only assumed.
};

// For one of the sentences that `root` began with. `solver` is on the module of the proof.
Replay replay(const Tools& tools, Solver& solver, const Goal& root, std::size_t index, const Axiom& sentence);

// For one obligation of an invariant, where `root` is closed by an induction on the states. Nothing if there is a gap.
std::optional<kernel::Judgement> replay_step(solve::Prover& prover, const Goal& root,
                                             const solve::StepObligation& obligation);

// Whether a value has an element of a loose sort beside those that its marked constructors make. Whoever marked them
// did not mean to allow one.
bool has_unlisted_value(Solver& solver, const Expr& value);
// How a counterexample reads after "is false". Nothing if there is none, or if it needs an unlisted value.
std::optional<std::string> describe_refutation(const Tools& tools, Solver& solver, const Answer& answer);

}  // namespace doppio::citp

// `verify` and `lemma`. The result is plain data, from which the text, the proof score and the JSON are made.
#pragma once

#include "prove/system.h"
#include "prove/verdict.h"

namespace doppio {

struct VerifyRequest {
  ModulePtr module;
  std::vector<const Operator*> predicates;
  Expr initial_state{};  // One of these two is null.
  const Operator* initial_predicate = nullptr;
  bool infer = false;
  Span span{};
};

// With rules, `state` is the state after the step. With actions it is a term too, and `observations` describe it.
struct Snapshot {
  std::string step;  // The rule or the action that led here; empty for the first state.
  Exprs arguments;   // Of the action.
  Expr state;
  Case observations{};
};

// Its variables stand for different elements of loose sorts.
struct Counterexample {
  std::vector<Snapshot> states{};
  Expr violated{};  // False in the last state, for which it has the variable `state`.
  Case values{};    // Of the variables of a lemma, and of arbitrary constants.
};

struct OpenStep {
  std::string title;
  Expr goal;
  Case assumptions;
};

struct Verification {
  std::string claim;
  Verdict verdict = Verdict::Unknown;
  ModulePtr module;  // The one that was asked about, with the lemmas that were inferred.
  std::vector<ProvedStep> steps{};
  std::vector<InductiveLemma> lemmas{};
  std::vector<Axiom> inferred{};    // The equations that define the predicates that `infer` added.
  std::vector<Axiom> candidates{};  // Lemmas that might help, if it is not inductive.
  std::vector<std::string> used{};  // The earlier lemmas and invariants that it rests on.
  std::vector<std::string> trusted{};
  std::vector<OpenStep> open_steps{};
  std::optional<Counterexample> counterexample{};
  std::vector<std::string> notes{};
  std::vector<std::shared_ptr<const Verification>> earlier{};  // The proofs of `used`.
};

// These throw an `Error` if the request is malformed. What they prove is added to `knowledge`.
std::shared_ptr<const Verification> verify(const VerifyRequest& request, Engine& engine, Knowledge& knowledge);
std::shared_ptr<const Verification> prove_lemma(const ModulePtr& module, const Expr& formula, Span span, Engine& engine,
                                                Knowledge& knowledge);

}  // namespace doppio

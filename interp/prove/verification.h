// The result of `verify` or `lemma`: plain data, from which the text, the proof score and the JSON are made.
#pragma once

#include "prove/verdict.h"
#include "solve/answer.h"

namespace doppio {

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

// How one invariant has fared with each step.
struct StepRow {
  std::string invariant;
  std::vector<std::pair<std::string, bool>> steps{};  // Each with whether it was proved.
};

struct Verification {
  std::string claim;
  Verdict verdict = Verdict::Unknown;
  ModulePtr module;  // The one that was asked about, with the lemmas that were inferred.
  std::vector<ProvedStep> steps{};
  std::vector<InductiveLemma> lemmas{};
  std::vector<Axiom> inferred{};           // The equations that define the predicates that `infer` added.
  std::vector<Axiom> candidates{};         // Lemmas that might help, if it is not inductive.
  std::vector<std::string> used{};         // The earlier lemmas and invariants that it rests on.
  std::vector<const Operator*> assumed{};  // Those of the request that it rests on.
  TheoremPtr theorem{};                    // If it is proved or conditional.
  // The partial operators into a sort of an induction. Their undefined calls are no values, so it has no case for them.
  std::vector<const Operator*> partial{};
  std::vector<OpenStep> open_steps{};
  std::vector<StepRow> table{};  // Of `verify`, as far as it came.
  std::optional<Counterexample> counterexample{};
  Reasons reasons{};
  std::vector<std::shared_ptr<const Verification>> earlier{};  // The proofs of `used`.
  std::shared_ptr<const Verification> established{};           // Of the lemmas that `infer` found, if they are too few.

  void add_step(std::string title, const Expr& goal, Answer answer, bool is_closed);
  void establish(const TheoremPtr& accepted, const logic::Reading& reading);
};

}  // namespace doppio

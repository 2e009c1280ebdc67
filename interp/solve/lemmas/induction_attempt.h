// One try at a conjecture, with the lemmas at hand. The induction follows the recursion of the calls in it: a case is
// split further where a call waits for a constructor, and the hypothesis holds of any smaller values that a case meets.
#pragma once

#include "solve/lemmas/waterfall.h"

namespace doppio::solve {

// One case of a proof. Its goal follows from the definitions and the `instances`, which have no variables.
struct ProvedCase {
  std::string title;
  Id goal;
  std::vector<Id> instances;
};

struct InductiveProof {
  kernel::Judgement judgement;  // Its hypotheses are formulas of the library, and facts of the module.
  Id variable;                  // None if it took no induction.
  std::vector<ProvedCase> cases;
};

struct StuckCase {
  Ids literals;
  std::size_t splits;  // Into constructors, on the way to it.
};

class InductionAttempt {
 public:
  InductionAttempt(Prover& prover, const LemmaLibrary& library, PathOrder& order, Tester& tester, Id formula);

  // Whether rewriting alone shows it, so that it would be of no use as a lemma.
  bool is_redundant();
  // Throws `GiveUp` if rewriting does not end.
  std::optional<InductiveProof> run();
  // The unknowns of its cases, for its variables.
  [[nodiscard]] const Replacements& unknowns() const { return start_; }
  // After a failure.
  std::vector<StuckCase> stuck;

 private:
  struct Case {
    Replacements values;
    std::string title;
    std::size_t splits = 0;
    StepId refutation = StepId::Reflexivity;
  };

  std::optional<InductiveProof> induct(Id variable, std::vector<Ids> measure);
  bool close(Case& current);
  bool prove(Case current);
  bool expand(const Case& current, Id unknown);
  std::vector<Id> hypotheses(const Case& current, std::span<const Id> calls);
  InductiveProof certify(Id variable);

  Prover& prover_;
  TermPool& terms_;
  Waterfall waterfall_;
  kernel::Member member_;
  Replacements start_;  // An unknown for each variable.
  std::optional<Triggers> triggers_;
  std::vector<Case> closed_;
  HashMap<Id, Replacements> uses_;  // For each instance of the hypothesis that was offered.
  Ids recursive_;                   // The variables that calls wait for.
  bool wants_total_size_ = false;   // An instance was refused in which those are smaller only together.
};

}  // namespace doppio::solve

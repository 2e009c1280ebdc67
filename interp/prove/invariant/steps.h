// Proves the obligations of an invariant. Each gets a short search first, which settles nearly all. Those that run out
// of cases then get the full effort side by side, each in a copy of the process. All copies start from one state and
// their results are taken in order, so nothing depends on how many run at once.
#pragma once

#include "prove/invariant/obligations.h"

namespace doppio::solve {

// After this many failures the other steps only have to show where the work lies.
constexpr std::size_t kMostOpenSteps = 4;

struct FailedStep {
  StepObligation obligation;
  const Claim* goal;
  std::vector<Id> open_case;
};

class StepProver {
 public:
  // It writes the steps and the table of `proof` as it goes.
  StepProver(Obligations& obligations, Verification& proof) : obligations_(obligations), proof_(proof) {}

  // A doubt is a failure, or a step that has to wait for the full effort.
  enum class Until { FirstDoubt, FirstFailure, End };
  // Goes on from where it stopped. It says whether all obligations are proved.
  bool prove(Until until);

  [[nodiscard]] const std::vector<FailedStep>& failures() const { return failures_; }
  // Once all are proved.
  [[nodiscard]] std::vector<kernel::StepProof> proofs() const;
  // The claims that a run may break first: those with a step that has no proof yet.
  [[nodiscard]] std::vector<const Claim*> suspects() const;

 private:
  struct Postponed {
    std::size_t index;
    Attempt attempt;
  };
  [[nodiscard]] const Claim& goal_of(std::size_t index) const;
  StepObligation make(std::size_t index);
  void record(std::size_t index, StepObligation obligation, Attempt attempt);
  // Those that come after the last failure that is allowed keep what their first try gave.
  void finish(std::vector<Postponed> postponed, Effort effort, std::size_t most_failures);

  Obligations& obligations_;
  Verification& proof_;
  std::vector<std::optional<kernel::StepProof>> proofs_;  // For each obligation that has been begun.
  std::vector<Postponed> postponed_;
  std::vector<FailedStep> failures_;
};

}  // namespace doppio::solve

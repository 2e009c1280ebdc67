// Decides side conditions on demand: it looks for a proof that the kernel accepts, or for a witness against them.
#pragma once

#include "kernel/kernel.h"
#include "solve/answer.h"

namespace doppio::solve {

using namespace logic;

struct Bench;

class SideConditions {
 public:
  explicit SideConditions(Bench& bench) : bench_(bench) {}

  // Whether the kernel has a proof of it, which may rest on other conditions. No, while it is being worked on.
  bool show(ConditionId id);
  // Null if none is found.
  const ConditionWitness* refute(ConditionId id);
  // With those that its proof rests on.
  ConditionStatus status(ConditionId id);

  struct Outcome {
    TheoremPtr theorem;  // Null if it needs a condition that is false.
    Reasons refuted;
    Cone cone;
  };
  // `run` evaluates the claim on small values, and gives the calls that came out undefined. It is called only if
  // something is left open.
  Outcome conclude(const kernel::Draft& draft, FunctionRef<std::vector<Id>()> run);

  // The operators whose definitions are in question in a proof that is under way, and so must not be used.
  [[nodiscard]] const std::vector<SymbolId>& barred() const { return barred_; }

  // The operators with a condition that is asked of runs only. A run gives their calls too.
  [[nodiscard]] const std::vector<SymbolId>& watched() const { return watched_; }

  SortId states = SortId::Universal;  // If the claim is about runs, a witness has to be a state that a run reaches.
  std::vector<Hypothesis> lemmas;     // What the proofs may use.
  // The `TermPool::Work` that side conditions may still take. After that they stay open.
  std::uint64_t allowance = std::numeric_limits<std::uint64_t>::max();
  // One search gets this part of what is left, so that a small allowance reaches the last condition too.
  std::uint64_t shares = 1;

 private:
  struct Known {
    bool is_tried = false;
    bool is_searched = false;
    std::optional<ConditionWitness> witness{};
  };
  // So that one hopeless condition leaves some of the allowance to the others.
  static constexpr std::uint64_t kWorkForOne = 8'000'000;
  void on_the_side(std::vector<SymbolId> barred, FunctionRef<void()> work, std::uint64_t most = kWorkForOne);
  void show_obligations(ConditionId id);
  void show_agreement(SymbolId symbol);
  Bench& bench_;
  std::unordered_map<ConditionId, Known> known_;
  std::map<std::pair<const Operator*, const Sort*>, std::size_t> failures_;
  std::vector<SymbolId> barred_;
  std::vector<SymbolId> watched_;
};

}  // namespace doppio::solve

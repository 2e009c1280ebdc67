// Closes one case of an induction in the manner of Boyer and Moore: it simplifies by the definitions and the lemmas,
// splits on conditions, and puts one side of an induction hypothesis for the other. Where that fails, it says what was
// left. Each step goes into a certificate.
#pragma once

#include "solve/case_state.h"
#include "solve/lemmas/lemma_library.h"
#include "solve/lemmas/tester.h"

namespace doppio::solve {

// A call waits for the constructor of this unknown.
struct Blocker {
  Id unknown;
  bool is_half_matched;  // Another argument of the call already has the constructor that an equation asks for.
};

class Waterfall {
 public:
  // Gives the instances of the induction hypothesis that a case with these calls may use.
  using Hypotheses = FunctionRef<std::vector<Id>(std::span<const Id> calls)>;

  Waterfall(Prover& prover, const LemmaLibrary& library, PathOrder& order, Tester& tester);

  // A refutation of the denial of `goal`. Throws `GiveUp` if rewriting does not end.
  std::optional<StepId> prove(Id goal, Hypotheses hypotheses);
  // By the definitions and the lemmas alone.
  Id simplify(Id formula);
  // Its hypotheses are the lemmas and the instances of the induction hypothesis that it needs.
  kernel::Judgement certify(StepId refutation, Id goal);
  // The instances of lemmas that it needs.
  std::vector<Id> instances(StepId refutation);

  // After a failure: what was left of the case in each way of going on, as literals that should not hold together,
  std::vector<Ids> stuck;
  // and what a further split might be on, the most promising first.
  std::vector<Blocker> blockers;

 private:
  struct Goal {
    std::vector<Fact> facts;
    std::optional<std::vector<Id>> unused{};  // Of the induction hypothesis, once its instances are chosen.
    std::vector<Id> used{};
    std::size_t splits = 0;
    unsigned rounds = 0;  // Of instances of lemmas.
  };
  using Outcome = std::optional<StepId>;

  Outcome close(Goal goal);
  Outcome settle(Goal& goal, Ids& literals, Id& open);
  Outcome split(const Goal& goal, Id atom);
  Outcome use_hypothesis(Goal goal, std::span<const Id> calls);
  bool may_need_arithmetic(const Ids& literals, std::span<const Id> calls);
  Outcome close_by_arithmetic(const Goal& goal);
  Outcome close_by_case_search(const Goal& goal, std::span<const Id> calls);
  std::vector<Id> relevant_hypotheses(std::span<const Id> calls);
  Id further_hypothesis(const Goal& goal, std::span<const Id> calls);
  std::vector<Fact> consequences(std::span<const Id> calls);
  Fact simplified(Id formula, StepId proof);
  Value replace(Id term, Id from, Value to);
  Id obstacle_of(Id call);
  void find_blockers(std::span<const Id> calls);

  Prover& prover_;
  const Values& values_;
  TermPool& terms_;
  const LemmaLibrary& library_;
  PathOrder& order_;
  Tester& tester_;
  std::function<bool(const Rewrite&)> descends_;
  FunctionRef<bool(const Rewrite&)> is_simpler_{descends_};
  Normaliser normaliser_;
  ProofLog& log_{normaliser_.log};
  kernel::Judgements judged_;
  const Hypotheses* hypotheses_ = nullptr;
  std::size_t goals_left_ = 0;
};

}  // namespace doppio::solve

// The search for a tree of cases in each of which the negated goal, an assumption or an instance of a hypothesis is
// false. It splits, propagates what single facts force, jumps back over the splits that a closed case did not need, and
// learns the closed cases that took some work. The rules of a case are a ground rewrite system, which is its congruence
// closure; going back undoes them, and the normaliser keeps every result that they did not touch.
#pragma once

#include "solve/closed_cases.h"
#include "solve/instantiation.h"
#include "solve/obstacles.h"

namespace doppio::solve {

struct SearchLimits {
  std::size_t cases;
  unsigned inductions;  // How deeply they may be nested.
  bool opens_calls = true;
  bool is_step = false;   // Of a system: it shares its lemmas with the other steps, and writes records out.
  bool is_probe = false;  // It only follows the witnesses of folds (see folds.h), and gives up where they end.
};

struct Closure {
  CaseTree tree{};
  std::vector<std::string> premises{};
  std::vector<std::size_t> lemmas{};  // Among the prover's.
  StepId refutation = StepId::Reflexivity;
};

class CaseSearch {
 public:
  CaseSearch(Prover& prover, Problem problem, SearchLimits limits);

  std::optional<Closure> run();
  // Instead of `run`: the assumptions and instances that a proof needs.
  std::optional<std::vector<Id>> core();
  // Has the kernel check what `run` gave. Throws a `Refusal` if that is wrong.
  kernel::Judgement certify(const Closure& closure);
  [[nodiscard]] const kernel::Certificate& certificate() const { return normaliser_.log.certificate; }
  // After a failure: the case that stayed open, as literals, and the limits that were reached.
  [[nodiscard]] const std::vector<Id>& open_case() const { return open_case_; }
  // The same with all that the search went on to assume.
  [[nodiscard]] const std::vector<Id>& deepest_case() const { return deepest_case_; }
  [[nodiscard]] const std::vector<Limit>& limits() const { return reached_; }

 private:
  struct Closed {
    ClosedCases::Tree tree;
    std::vector<std::size_t> decisions;  // Those above it that it rests on, in ascending order.
    StepId refutation;
  };
  using Outcome = std::optional<Closed>;
  struct Learnt {
    Ids literals;  // They do not all hold.
    ClosedCases::Tree tree;
    StepId refutation;
  };
  struct Branch {
    CaseState state{};
    unsigned loose_rounds = 0;  // Of instances that are not violated.
    unsigned inductions = 0;
    unsigned depth = 0;
    bool is_instantiated = false;
    bool opens_records = false;
    bool has_tried_folds = false;
  };
  struct Decision {
    Id literal;
    std::optional<Fact> cause{};  // The fact that is false without it.
    Id subject = Id::None;        // Of a split.
  };
  struct Choice {
    Id term = Id::None;
    std::uint8_t generation = 0;
    bool is_at_end = false;
  };
  // Which facts a split may serve.
  enum class Among { Goals, Violated, All };
  // Where a formula comes from: a premise of the problem, a lemma of the prover, or a law of the module.
  struct Source {
    enum class Kind { Premise, Lemma, Law };
    Kind kind;
    std::size_t index;
  };

  Outcome search_from_root();
  Outcome search(Branch branch);
  Outcome close(Branch& branch);
  Outcome close_by_repetition();
  Outcome close_by_learnt_case();
  Outcome close_by_structure(Branch& branch, const std::vector<Obstacle>& found);
  Outcome close_by_induction(Branch& branch, const std::vector<Obstacle>& obstacles);
  Outcome close_by_arithmetic(const CaseState& state);
  Outcome split_on_atom(const Branch& branch, Choice choice);
  Outcome split(const Branch& branch, Choice choice);
  Closed leaf(std::span<const Fact> facts, bool by_arithmetic = false);
  void add_forced_split(Closed& closed, std::size_t index);
  void learn(const Closed& closed);
  Choice choose_atom(const CaseState& state, Among among);
  Id next_record(const CaseState& state);
  void gather_hypotheses();
  bool add_fold_lemmas(Branch& branch);
  bool instantiate(Branch& branch, Instantiator::Reach reach);
  bool add_instance(Branch& branch, Id general, Source source, const Replacements& values, std::uint8_t generation);

  Prover& prover_;
  TermPool& terms_;
  Normaliser normaliser_;
  Problem problem_;
  SearchLimits limits_;

  std::vector<Decision> trail_;
  std::vector<Id> hypotheses_;  // The quantified ones.
  std::vector<Source> hypothesis_sources_;
  std::size_t lemmas_seen_ = 0;
  std::vector<Id> instances_;  // Of the case at hand, in order of arrival.
  HashSet<Id> is_instance_;
  HashMap<Id, Source> sources_;          // Of each instance.
  HashMap<Id, std::uint32_t> activity_;  // When each last helped to close a case.
  std::uint32_t clock_ = 0;
  ClosedCases trees_;
  std::vector<Learnt> learnt_;
  HashSet<std::vector<Id>> consistent_;  // As far as Z3 can tell.
  std::vector<Id> open_case_;
  std::vector<Id> deepest_case_;
  std::vector<Limit> reached_;
};

Assumption to_assumption(const Values& values, Id literal);

}  // namespace doppio::solve

// The search for a tree of cases in each of which the negated goal, an assumption or an instance of a hypothesis is
// false. It splits, propagates what single facts force, and jumps back over the splits that a closed case did not need.
#pragma once

#include "solve/case_state.h"

namespace doppio::solve {

struct SearchLimits {
  std::size_t cases;
  unsigned inductions;  // How deeply they may be nested.
  bool opens_calls = true;
};

struct Closure {
  CaseTree tree{};
  std::vector<std::string> premises{};
  std::vector<std::size_t> lemmas{};     // Among the prover's.
  std::vector<std::size_t> decisions{};  // Those above this tree that it rests on.
  StepId refutation = StepId::Reflexivity;
};

class CaseSearch {
 public:
  CaseSearch(Prover& prover, Problem problem, SearchLimits limits);

  std::optional<Closure> run();
  // Has the kernel check what `run` gave. Throws a `Refusal` if that is wrong.
  kernel::Judgement certify(const Closure& closure);
  [[nodiscard]] const kernel::Certificate& certificate() const { return normaliser_.log.certificate; }
  // After a failure: the case that stayed open, as literals, and the limits that were reached.
  [[nodiscard]] const std::vector<Id>& open_case() const { return open_case_; }
  // The same with all that the search went on to assume.
  [[nodiscard]] const std::vector<Id>& deepest_case() const { return deepest_case_; }
  [[nodiscard]] const std::vector<Limit>& limits() const { return reached_; }

 private:
  struct Branch {
    CaseState state{};
    HashSet<Id> instances{};
    unsigned rounds = 0;  // Of instantiation.
    unsigned inductions = 0;
    unsigned depth = 0;
    bool is_instantiated = false;
  };
  struct Decision {
    Id literal;
    std::optional<Fact> cause{};  // The fact that is false without it.
  };
  // How promising a split on the constructors of a term is.
  enum class Promise { Finite, Shallow, Deep, Idle };
  struct Obstacle {
    Id term;
    Promise promise;
    bool blocks_recursion;
  };

  std::optional<Closure> search(Branch branch);
  std::optional<Closure> close(Branch& branch);
  std::optional<Closure> close_by_repetition();
  std::optional<Closure> close_by_structure(Branch& branch);
  std::optional<Closure> close_by_induction(Branch& branch, const std::vector<Obstacle>& obstacles);
  std::optional<Closure> close_by_arithmetic(const CaseState& state);
  std::optional<Closure> split(const Branch& branch, Id term);
  Closure leaf(std::span<const Fact> facts);
  void add_forced_split(Closure& closure, std::size_t index);
  Id choose_atom(const CaseState& state, bool goal_only);
  bool instantiate(Branch& branch);
  std::vector<Obstacle> obstacles(const CaseState& state);

  Prover& prover_;
  TermPool& terms_;
  Normaliser normaliser_;
  Problem problem_;
  SearchLimits limits_;

  std::vector<Decision> trail_;
  HashMap<Id, std::size_t> premise_of_;  // For each instance.
  HashMap<Id, std::size_t> lemma_of_;
  std::vector<Id> open_case_;
  std::vector<Id> deepest_case_;
  std::vector<Limit> reached_;
};

Assumption to_assumption(const Values& values, Id literal);

}  // namespace doppio::solve

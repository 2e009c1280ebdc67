// The search for a tree of cases in each of which the negated goal, an assumption or an instance of a hypothesis is
// false. It splits, propagates what single facts force, and jumps back over the splits that a closed case did not need.
#pragma once

#include "prove/solver.h"
#include "prove/solver/case_state.h"

namespace doppio::symbolic {

// A formula that holds for all values of its variables.
struct Premise {
  std::string name;
  Id formula;
  friend bool operator==(const Premise&, const Premise&) = default;
};

struct Problem {
  Id goal;
  std::vector<Id> assumptions{};
  std::vector<Premise> premises{};
};

struct SearchLimits {
  std::size_t cases;
  unsigned inductions;  // How deeply they may be nested.
};

struct Closure {
  CaseTree tree{};
  std::vector<std::string> premises{};
  std::vector<std::size_t> lemmas{};     // In the specification's `LemmaStore`.
  std::vector<std::size_t> decisions{};  // Those above this tree that it rests on.
};

class CaseSearch {
 public:
  CaseSearch(Specification& specification, Problem problem, SearchLimits limits);

  std::optional<Closure> run();
  // After a failure: the case that stayed open, as literals, and the limits that were reached.
  [[nodiscard]] const std::vector<Id>& open_case() const { return open_case_; }
  // The same with all that the search went on to assume.
  [[nodiscard]] const std::vector<Id>& deepest_case() const { return deepest_case_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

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
  enum class Promise { Finite, Shallow, Deep };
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
  std::optional<Closure> split(const Branch& branch, Id term, const Ids& values);
  Closure leaf(std::span<const Fact> facts);
  void add_forced_split(Closure& closure, std::size_t index);
  Id choose_atom(const CaseState& state, bool goal_only);
  bool instantiate(Branch& branch);
  std::vector<Obstacle> obstacles(const CaseState& state);

  Specification& specification_;
  TermPool& terms_;
  Normaliser normaliser_;
  Problem problem_;
  SearchLimits limits_;

  std::vector<Decision> trail_;
  HashMap<Id, std::size_t> premise_of_;  // For each instance.
  HashMap<Id, std::size_t> lemma_of_;
  std::vector<Id> open_case_;
  std::vector<Id> deepest_case_;
  std::vector<std::string> notes_;
};

Assumption to_assumption(Normaliser& normaliser, Id literal);

}  // namespace doppio::symbolic

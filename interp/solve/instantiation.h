// Chooses the instances of a quantified hypothesis that bear on a case.
#pragma once

#include "solve/case_state.h"

namespace doppio::solve {

class Instantiator {
 public:
  // `Matched` takes the instances whose calls the case already mentions. `Guessed` also tries the terms in scope for
  // the variables that this leaves open.
  enum class Reach { Matched, Guessed };

  Instantiator(Normaliser& normaliser, const CaseState& state, Reach reach);
  struct Instance {
    Id formula;
    Replacements values;
  };
  std::vector<Instance> instances(Id hypothesis);

 private:
  void match_from(const Replacements& bindings);
  void add(const Replacements& bindings);
  void guess(Replacements bindings);
  Ids candidates(SortId sort);

  Normaliser& normaliser_;
  TermPool& terms_;
  Reach reach_;
  std::vector<Id> calls_;
  std::vector<Id> values_;
  // Of the hypothesis at hand.
  Id hypothesis_ = Id::None;
  std::vector<Id> variables_;
  std::vector<Id> triggers_;
  std::vector<Instance> found_;
  HashSet<Id> visited_;
};

}  // namespace doppio::solve

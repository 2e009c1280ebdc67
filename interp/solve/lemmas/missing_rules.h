// Conjectures the equations that would simplify a term on which a proof is stuck. The left side is the top of that
// term, and the right side is a simpler term that the tests find equal. That is theory exploration, led by the goal.
#pragma once

#include <map>

#include "solve/lemmas/path_order.h"
#include "solve/lemmas/term_bank.h"

namespace doppio::solve {

class MissingRules {
 public:
  // The right sides are made of the operators that `claim` leads to.
  MissingRules(Prover& prover, Tester& tester, PathOrder& order, Id claim);

  // Equations that rewrite `call` at its top, on the standard variables. Right sides have at most that size.
  const std::vector<Id>& of(Id call, std::size_t size);

 private:
  struct Top {
    Id pattern;
    std::size_t operators;
  };

  std::vector<Top> tops(Id term, std::size_t operators);
  Id linear(Id pattern, std::size_t& count);
  Id rule_for(Id pattern, Id call, std::size_t size);

  const Values& values_;
  TermPool& terms_;
  Tester& tester_;
  PathOrder& order_;
  std::vector<Id> models_;
  std::map<std::vector<Id>, TermBank> banks_;  // By their variables.
  HashMap<std::pair<Id, std::size_t>, std::vector<Id>> equals_;
  std::map<std::pair<Id, std::size_t>, std::vector<Id>> rules_;
};

// A variable that stands for `term` in a more general formula. Different terms get different ones.
Id variable_for(const Values& values, Id term);

}  // namespace doppio::solve

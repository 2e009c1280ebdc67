// The recursive path order (Dershowitz, 1982), which says in which direction a lemma simplifies. An operator is above
// those that it is defined by, and one with an accumulator is above all that have none, so that lemmas take it away.
#pragma once

#include "solve/prover.h"

namespace doppio::solve {

class PathOrder {
 public:
  explicit PathOrder(const Reading& reading) : reading_(reading), terms_(reading.terms()) {}

  // For all values of the variables. Unknowns are constants, so it orders nearly any two terms without variables.
  bool is_greater(Id a, Id b);
  // Of the top of a term.
  using Precedence = std::tuple<int, bool, std::size_t, std::ptrdiff_t, std::size_t>;
  Precedence precedence(Id term);

 private:
  Precedence precedence_of_defined(Id call);
  bool has_greater_arguments(Id a, Id b);
  bool compare(Id a, Id b);

  const Reading& reading_;
  TermPool& terms_;
  HashMap<SymbolId, Precedence> precedences_;
  HashMap<std::pair<Id, Id>, bool> known_;
};

// An application of an operator that is neither a constructor nor built in.
bool is_defined_call(const Values& values, Id term);

}  // namespace doppio::solve

// Runs conjectures on fixed rows of random values, so that only those that seem true are tried. A test shows nothing.
#pragma once

#include "solve/lemmas/lazy_narrowing.h"
#include "solve/normaliser.h"

namespace doppio::solve {

class Tester {
 public:
  // The first rows have small values, and serve to tell terms apart.
  static constexpr std::size_t kShortRows = 24;

  explicit Tester(Prover& prover);

  // The same term on the standard variables of its sorts, which stand for its variables and unknowns.
  Id standardised(Id term);
  // Of a term with variables. None if it is undefined there, or takes too long.
  Id value(Id term, std::size_t row);
  // The value of a term like `model` whose arguments have these values.
  Id apply(Id model, const Ids& values);
  // Whether some row makes it true and none makes it false. Its leaves may be of any name.
  bool passes_rows(Id formula);
  // The same, and narrowing finds no small counterexample either. Rows seldom meet a narrow premise.
  bool seems_true(Id formula);

 private:
  static constexpr std::size_t kRows = 96;

  void choose_model();
  Id sample(Id variable, std::size_t row);
  Id run(Id model, const Ids& values);
  Id rewrite(Id call);

  Prover& prover_;
  TermPool& terms_;
  LazyGraph graph_;
  LazyNarrowing narrowing_;
  Normaliser concrete_;
  std::mt19937 random_;
  HashMap<Id, std::vector<Id>> samples_;
  HashMap<std::uint64_t, Id> results_;      // By a hash of the call alone: a collision only spoils a guess.
  HashMap<SymbolId, std::size_t> choices_;  // How many results a loose predicate has been given.
  HashMap<SymbolId, bool> can_run_;
  HashMap<Id, bool> passes_;
  HashMap<Id, bool> withstands_;
};

}  // namespace doppio::solve

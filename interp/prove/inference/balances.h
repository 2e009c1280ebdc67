// The linear equations that some states all satisfy (Karr, 1976), between the integer components of a state and sums
// over its multisets: of an integer field, of the members of one kind, or of those with one label.
#pragma once

#include "prove/inference/language.h"

namespace doppio::solve::infer {

// A state is given by the values of its components.
class Balances {
 public:
  Balances(Normaliser& concrete, const Language& language);

  void allow(const Replacements& state);
  void forget();
  // A short one that the states so far satisfy, and this one does not.
  std::optional<Balance> against(const Replacements& state);
  bool holds(const Balance& balance, const Replacements& state);

 private:
  using Factors = std::vector<std::int64_t>;  // One for each of `quantities_`.
  std::int64_t measure(const Balance::Term& term, const Replacements& state);
  std::vector<std::int64_t> residues(const Replacements& state);

  Normaliser& normaliser_;
  TermPool& terms_;
  const Language& language_;
  std::vector<Balance::Term> quantities_;
  std::vector<Factors> basis_;
};

}  // namespace doppio::solve::infer

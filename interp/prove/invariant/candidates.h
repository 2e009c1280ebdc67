// Candidate lemmas: clauses over the components or the observers of a state, the module's own functions on them,
// and two indices of each loose sort, that are true in every small reachable state and have no shorter such part.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "prove/invariant/obligations.h"

namespace doppio::solve {

class Candidates {
 public:
  // With `compound`, atoms may have the results of functions, and sums, as arguments.
  Candidates(Obligations& obligations, bool compound, std::uint64_t work);

  // Those of exactly `width` literals, the smallest first.
  std::vector<Claim> clauses(std::size_t width);

 private:
  struct Literal {
    Id formula;
    boost::dynamic_bitset<> falsity;  // One bit for each sample.
  };

  void choose_state();
  void add_constants();
  void add_basic_terms();
  void add_compound_terms();
  void add_atoms();
  void for_each_call(SymbolId symbol, const std::vector<Id>& pool, FunctionRef<void(Id)> visit);
  [[nodiscard]] bool is_offered(SymbolId symbol) const;
  void sample(std::uint64_t work);
  void extend(std::vector<std::size_t>& chosen, const boost::dynamic_bitset<>& falsity, std::size_t width,
              std::vector<Id>& found);

  Obligations& obligations_;
  Prover& prover_;
  TermPool& terms_;
  Id state_;
  std::vector<Id> indices_;
  std::vector<Id> operands_;
  std::vector<Id> sums_;
  std::vector<Id> atoms_;
  std::vector<Literal> literals_;
  std::uint64_t tries_ = 0;
};

}  // namespace doppio::solve

// A refutation, written out so that checking it takes neither matching nor search.
//
// Each step concludes that two terms are equal under some assumptions; a formula is stated as equal to `true`. It names
// earlier steps as its premises, so a learnt clause or any other part can be shared. The checker works the conclusions
// out itself. The variables of a conclusion, and of each assumption by itself, are universally quantified.
#pragma once

#include "logic/reading.h"

namespace doppio::kernel {

using logic::Id;
using logic::Ids;

enum class StepId : std::uint32_t { Reflexivity };  // As a premise: the term is left as it is.

// In the comments, t0, t1, ... are the terms of a step, p0, p1, ... its premises, and i its index.
enum class Rule : std::uint8_t {
  Assume,      // t0 holds, assuming t0. The index is the search's own.
  Instance,    // p0 with t1 for the variable t0, t3 for t2, and so on.
  Equation,    // Equation i with the terms for its variables. p0 shows its guard.
  Congruence,  // t0, or its operator on t1, t2, ..., equals the same with each argument replaced as its premise says.
               // Truth values are folded into connectives, and `x = x` becomes true.
  Chain,       // Transitivity.
  Restate,     // t0 equals t1, which is the formula that p0 is.
  Part,        // Conjunct i of p0.
  Builtin,     // t0 equals the value of its built-in operator.
  Freeness,    // The equality t0 equals what free constructors make of it. p0 shows the guard.
  Cut,         // p1, without assuming what p0 shows.
  Resolve,     // False: p0 refutes t0, and p1 its negation. A chain of these is unit propagation.
  Split,  // False: the premises refute that t0 is each case of sort i, whose parts are the new unknowns t1, t2, ...
  SplitAtEnd,  // The same, with a sequence taken apart at its last element.
  Arithmetic,  // False: Z3 finds that the premises contradict each other.
  Judged,      // False, assuming the hypotheses of judgement i and that its goal is false.
};

class Certificate {
 public:
  struct Step {
    Rule rule;
    std::uint32_t index;
    std::span<const StepId> premises;
    std::span<const Id> terms;
  };

  StepId add(const Step& step);
  // Good until the next step is added.
  [[nodiscard]] Step operator[](StepId id) const;
  // One more than the number of steps.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  logic::OverlapList excused;  // The guards of equations leave these out.
  logic::Freeness freeness = logic::Freeness::OfTightSorts;

 private:
  struct Entry {
    Rule rule;
    std::uint32_t index;
    std::uint32_t premises_end;
    std::uint32_t terms_end;
  };
  std::vector<Entry> entries_{{Rule::Chain, 0, 0, 0}};
  std::vector<StepId> premises_;
  std::vector<Id> terms_;
};

}  // namespace doppio::kernel

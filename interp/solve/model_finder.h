// Finds small values that make a formula true, smallest first. It builds them a constructor at a time, and drops a
// choice as soon as the formula is false. Loose sorts get a few elements, and what no equation defines gets a value.
#pragma once

#include <map>

#include "solve/normaliser.h"

namespace doppio::solve {

struct ModelBounds {
  std::size_t elements;  // Of each loose sort.
  unsigned size;         // Recursive constructors and large numbers count towards it.
  std::uint64_t work;
};

struct Model {
  Ids values;                   // Of the terms that were asked for.
  Replacements interpretation;  // Of the calls that no equation defines.
  std::size_t elements;         // The bound under which it was found.
};

class ModelFinder {
 public:
  // The normaliser is a concrete one. While a model is being visited, it assumes the interpretation.
  explicit ModelFinder(Normaliser& normaliser)
      : normaliser_(normaliser),
        terms_(normaliser.terms()),
        values_(normaliser.values()),
        prover_(normaliser.prover()) {}

  enum class End { Stopped, Exhausted, Bounded };
  // `visit` says true to stop.
  End find(Id formula, const Ids& wanted, ModelBounds bounds, FunctionRef<bool(const Model&)> visit);

  struct Domain {
    Ids values;
    bool is_whole;  // There are no others, given that many elements.
  };
  Domain domain(SortId sort, std::size_t elements);
  bool has_elements(SortId sort);
  // The unknown, or the call that a model chooses, that a normal term waits for. None if there is none.
  Id open_place(Id term);

 private:
  struct Choice {
    Id value;
    unsigned size;
  };
  struct Search;

  bool extend(Search& search, Id formula, Ids wanted, unsigned room, std::size_t depth);
  std::optional<Ids> all_sets(SortId sort, std::size_t elements);
  const std::vector<Choice>& choices(SortId sort, std::size_t depth);

  Normaliser& normaliser_;
  TermPool& terms_;
  const Values& values_;
  Prover& prover_;
  std::map<std::pair<SortId, std::size_t>, std::vector<Choice>> choices_;
  std::map<std::pair<SortId, std::size_t>, Domain> domains_;
  std::size_t depth_ = 0;  // Where a search starts that a visit makes.
};

// The conjunction of all instances of `formula` over the domains of its variables; None if they are not all finite.
Id all_instances(ModelFinder& finder, TermPool& terms, Id formula, std::size_t elements);
// The axioms that constrain what a model chooses, as formulas, as far as their variables have finitely many values.
Ids finite_hypotheses(ModelFinder& finder, Prover& prover);
// Those on that many elements, with the facts.
Id axioms_to_meet(ModelFinder& finder, Prover& prover, std::size_t elements);
// Every way to give `variables` values from their domains, or the first `most` ways.
std::vector<Replacements> assignments(ModelFinder& finder, const TermPool& terms, std::span<const Id> variables,
                                      std::size_t elements, std::size_t most);
Case to_case(const TermPool& terms, const Replacements& replacements);

}  // namespace doppio::solve

// Looks for values that make a formula false, as Lazy SmallCheck does (Runciman, Naylor and Lindblad, 2008). It gives a
// constructor only to the part of a value that evaluation asks for, so one run rules out all values that begin alike.
#pragma once

#include "solve/lemmas/lazy_graph.h"

namespace doppio::solve {

class LazyNarrowing {
 public:
  // Gets a value for each variable and unknown of the formula, and says true to end the search.
  using Visit = FunctionRef<bool(const Replacements&)>;

  explicit LazyNarrowing(Prover& prover) : prover_(prover), terms_(prover.terms()), graph_(prover.reading()) {}

  bool can_run(Id formula) { return graph_.can_run(formula); }
  enum class Order {
    BySize,    // The smallest values come first, and none is left out.
    InDepth,   // With room for large values. That finds a colouring or a path, where each choice is soon put to a test.
    AtRandom,  // Many short searches, each with its own order of choices. The seed is fixed.
  };
  // `work` is in the units of `TermPool::Work`. True if `visit` has ended it.
  bool search(Id formula, Order order, std::uint64_t work, Visit visit);

 private:
  struct Choice {
    Id pattern;
    unsigned cost;
  };
  struct Search {
    LazyGraph::Ref formula;
    LazyGraph::Bindings holes;
    std::uint64_t end_of_work;
    Visit visit;
    Order order;
    bool was_cramped = false;  // A choice has been left out for its cost.
    std::size_t choices_left = std::numeric_limits<std::size_t>::max();
  };

  bool extend(Search& search, unsigned room);
  bool offer(Search& search);
  const std::vector<Choice>& choices(SortId sort);

  Prover& prover_;
  TermPool& terms_;
  LazyGraph graph_;
  std::mt19937 random_;
  std::unordered_map<SortId, std::vector<Choice>> choices_;
};

}  // namespace doppio::solve

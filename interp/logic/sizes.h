// The size of a value is the number of its constructors, where an identity and its operator count for nothing.
// Sizes are natural numbers, so "smaller" is the well-founded order behind both induction and termination.
#pragma once

#include "logic/equations.h"

namespace doppio::logic {

enum class Size : std::uint8_t { Unrelated, NotLarger, Smaller };

class Sizes {
 public:
  explicit Sizes(const Equations& equations);

  // How the values of `terms` together compare with `patterns`, which are in normal form, for all values of the leaves.
  [[nodiscard]] Size compare(std::span<const Id> terms, std::span<const Id> patterns) const;
  [[nodiscard]] Size compare(Id term, Id pattern) const { return compare(std::array{term}, std::array{pattern}); }

  // Whether an equation of a constructor in the patterns of `symbol` may make a term larger.
  [[nodiscard]] bool may_grow(SymbolId symbol) const;

  // From now on a call counts as no larger than an argument where its equations show that, as those of a filter do.
  // That is so if it ends. `is_total` says which operators have no gaps.
  void bound_calls(std::span<const SymbolId> symbols, FunctionRef<bool(SymbolId)> is_total);

 private:
  // A size: a number plus the sizes of some terms.
  struct Sum {
    std::ptrdiff_t constant = 0;
    std::vector<Id> terms{};
  };
  [[nodiscard]] std::ptrdiff_t weight(Id term) const;
  [[nodiscard]] std::ptrdiff_t least(SortId sort) const;
  [[nodiscard]] bool add(Id pattern, Sum& sum) const;
  [[nodiscard]] bool subtract(Id term, Sum& sum) const;

  const Equations& equations_;
  const Values& values_;
  TermPool& terms_;
  std::vector<Id> identities_;
  std::vector<SymbolId> growing_;                          // The constructors whose equations may make a term larger.
  std::vector<std::pair<SymbolId, std::size_t>> bounded_;  // A call, and an argument that it is no larger than.
};

}  // namespace doppio::logic

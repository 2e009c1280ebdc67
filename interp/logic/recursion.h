// That the definitions terminate. The operators that call each other are taken together. Calls that lower a rank are
// set aside first, and the rest has to pass the size-change test (Lee, Jones and Ben-Amram, 2001).
#pragma once

#include "logic/overlaps.h"
#include "logic/sizes.h"

namespace doppio::logic {

// An application in the right side or the condition of `equation`, of an operator that may lead back to it.
struct RecursiveCall {
  const Equation* equation;
  Id call;
  Ids guards;  // It is evaluated only where these hold. All have the variables of the equation.
};

struct Recursion {
  std::vector<SymbolId> symbols;
  std::vector<RecursiveCall> calls;
};

// For each operator of a recursion, a term over its `parameter`s: an integer, or else a parameter of a closed sort.
using Ranking = std::vector<std::pair<SymbolId, Id>>;

class Recursions {
 public:
  Recursions(const Equations& equations, const Overlaps& overlaps);

  // Null if the operator leads to no call of itself.
  [[nodiscard]] const Recursion* of(SymbolId symbol) const;
  [[nodiscard]] const Sizes& sizes() const { return sizes_; }

  // Whether no endless sequence of `calls` is possible, since along each some argument would shrink for ever.
  [[nodiscard]] bool passes_size_change(std::span<const RecursiveCall> calls,
                                        FunctionRef<bool(SymbolId)> is_total) const;

  [[nodiscard]] Id parameter(SymbolId symbol, std::size_t position) const;
  [[nodiscard]] bool is_ranking(const Recursion& recursion, const Ranking& ranking) const;
  // That the call does not raise the rank; or, if `strictly`, that it lowers it and has not passed the bottom.
  [[nodiscard]] std::vector<Sequent> descent(const RecursiveCall& call, const Ranking& ranking, bool strictly) const;

 private:
  void add_calls(const Equation& equation, const Expr& term, Ids& guards, Recursion& recursion) const;
  [[nodiscard]] Id rank_of(Id call, const Ranking& ranking) const;
  [[nodiscard]] const std::vector<bool>& reachable_from(SymbolId symbol) const;

  const Equations& equations_;
  const Overlaps& overlaps_;
  const Values& values_;
  TermPool& terms_;
  Sizes sizes_;
  mutable std::unordered_map<SymbolId, std::vector<SymbolId>> callees_;
  mutable std::unordered_map<SymbolId, std::vector<bool>> reachable_;
  mutable std::deque<Recursion> store_;
  mutable HashMap<SymbolId, const Recursion*> known_;
};

enum class Laziness { OfEvaluation, OfValue };
// Where the argument at `position` of `term` is evaluated at all, or where the value of `term` depends on it.
Id relevance(TermPool& terms, const Expr& term, std::size_t position, Shape variables, Laziness laziness);

}  // namespace doppio::logic

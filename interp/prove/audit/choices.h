// Existential arguments, which a score writes as constants named `?x`. `p(s, ?x)` says that there is such a value, so
// it is read as `p(s, f(s))` for a Skolem function that the stage is given. A block that concludes `p(s, t)` supplies
// the witness `t`.
//
// The kernel's theorem assumes `p(S, X) implies p(S, f(S))`. Invariant: each function is new, and has that axiom alone.
// Every model then has such a function, so the theorem gives the existential statement.
#pragma once

#include <deque>

#include "prove/audit/block.h"

namespace doppio::audit {

// Gives the stage a function for each argument that the passages treat as existential.
void declare_choices(Stage& stage, std::span<const SetPassage> passages);

class Choices {
 public:
  Choices(const Stage& stage, const logic::Reading& reading);

  [[nodiscard]] bool occur_in(Id term) const { return hidden(term) != term; }
  // With a leaf named `?x` for each call of a function, as an author would write it.
  [[nodiscard]] Id hidden(Id term) const;
  // The call, with the existential arguments of `example`, a call of the same predicate.
  [[nodiscard]] Id with_witnesses(Id call, Id example) const;
  // The axiom for the predicate of the call.
  [[nodiscard]] Id axiom(Id call) const;
  // Puts the functions into the premises and conclusions of the blocks.
  void put_into(std::deque<Block>& blocks) const;

 private:
  struct Function {
    std::size_t position;
    SymbolId symbol;
  };
  // The call, with the functions for its existential arguments; None if its operator has none.
  [[nodiscard]] Id chosen(Id call) const;
  [[nodiscard]] Replacements named_by_premises(const Block& block) const;
  void put_into(Block& block, const Replacements& values) const;

  logic::TermPool& terms_;
  Shapes shapes_;
  HashMap<SymbolId, std::vector<Function>> functions_;  // Of each predicate.
  HashSet<SymbolId> symbols_;
};

}  // namespace doppio::audit

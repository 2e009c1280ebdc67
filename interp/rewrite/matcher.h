// The complete matcher, modulo associativity, commutativity and identity. Compiled code has faster plans for the
// common patterns and calls this for the rest. It never evaluates, so terms do not move while it runs.
#pragma once

#include "rewrite/pattern.h"

namespace doppio {

class Matcher {
 public:
  // Called for each match; true stops the search.
  using Next = FunctionRef<bool()>;

  // `bindings` has a place for each variable, null if it is not bound yet.
  Matcher(Terms& terms, std::span<Term> bindings) : terms_(terms), bindings_(bindings) {}

  // Returns whether `next` stopped it. The bindings are then those of that match; otherwise they are as they were.
  bool match(const Pattern& pattern, Term subject, Next next);

 private:
  using Parts = SmallVector<const Pattern*, 8>;
  struct Choice;

  bool match_part(const Pattern& pattern, Term subject, Next next);
  // Runs one alternative. Nothing collects here, so if it comes to no match, what it has built is given back.
  bool attempt(Next alternative);
  bool match_arguments(const Pattern& pattern, Term subject, std::size_t position, Next next);
  bool match_pair(const Pattern& pattern, Term subject, Next next);
  bool match_sequence(const Pattern& pattern, Term subject, std::size_t part, std::size_t position, Next next);
  bool match_bag(SymbolId symbol, Parts parts, Term subject, Next next);
  bool match_element(SymbolId symbol, const Pattern& part, const Parts& others, Term subject, Next next);
  bool match_portion(SymbolId symbol, const Pattern& part, const Parts& others, Term subject, Next next);
  bool choose(Choice& choice, std::size_t from, std::size_t wanted);
  Term subtract(SymbolId symbol, Term whole, Term part);
  [[nodiscard]] Term bound(const Pattern& part) const { return part.is_variable() ? bindings_[part.variable] : Term(); }

  Terms& terms_;
  std::span<Term> bindings_;
  std::size_t matches_ = 0;
};

}  // namespace doppio

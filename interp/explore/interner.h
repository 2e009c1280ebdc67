// Hash-consing for the parts of search states. Invariant: interned terms that are equal modulo the equational
// attributes are the same word. They never move, and last until the next reduction.
#pragma once

#include "term/terms.h"

namespace doppio {

class Interner {
 public:
  Interner();
  void clear();

  Term intern(Terms& terms, Term term) {
    return term.is_small() || region_.holds(term.cell()) ? term : add(terms, term);
  }
  // Of an interned term that is not a small integer or a constant.
  static std::uint64_t number_of(Term term) { return term.cell()[-1]; }
  [[nodiscard]] Term numbered(std::uint64_t number) const { return terms_[number]; }

 private:
  Term add(Terms& terms, Term term);
  Term add_tree(Terms& terms, Term tree);
  // `cell` is a header and its slots, which are interned.
  Term find_or_copy(std::span<const std::uint64_t> cell, std::uint64_t tag);

  Region region_;
  std::uint64_t* top_;
  std::vector<Term> terms_;
  HashIndex index_;
};

}  // namespace doppio

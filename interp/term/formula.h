// Boolean normal forms. A formula is a decision diagram over atoms; `true`, `false` and a lone atom are themselves.
// Its exclusive-or form is made only to match into it. Parts of that form stay written out, as collections of `and`
// and `xor`, and compare equal to the diagram of the same function.
#pragma once

#include "term/terms.h"

namespace doppio {

constexpr bool is_formula_symbol(SymbolId symbol) { return symbol >= SymbolId::Formula && symbol <= SymbolId::Xor; }

inline bool is_boolean(const Terms& terms, Term term) {
  return terms.has_sort(term, terms.sort_of(terms.boolean(true)));
}
// A user may overload `and` on a larger sort, and such a term is not a formula.
inline bool is_formula(const Terms& terms, Term term) {
  return is_formula_symbol(term.symbol()) && is_boolean(terms, term);
}

BddNode diagram_of(Terms& terms, Term term);
Term formula_of(Terms& terms, BddNode diagram);
// `term` written out, if it is a diagram whose top connective is `symbol`; otherwise `term`.
Term written_out(Terms& terms, SymbolId symbol, Term term);
// The conjunction of two conjunctions of atoms, if one is long and their atoms do not interleave; otherwise null.
// It stays written out, since a diagram would copy the side whose atoms are newer, and so take quadratic time.
Term conjoin_long_monomials(Terms& terms, Term a, Term b);
// The conjunction of these atoms, written out.
Term monomial_of(Terms& terms, std::span<const std::uint32_t> atoms);

}  // namespace doppio

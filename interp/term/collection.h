// Terms of an associative operator, held as sequences of elements; sorted, if it is commutative too.
// A short one is a flat leaf. A long one is a rope of leaves (`rope.h`), so taking, adding or finding an
// element, cutting and concatenating all cost O(log n).
//
// Invariant: a collection that is a term has two or more elements, and none is the identity or a collection of the
// same symbol. The functions that take a symbol treat any other term as one element, or as none.
#pragma once

#include "term/terms.h"

namespace doppio {

constexpr std::size_t kLeafCapacity = 30;  // The grouping of this many elements fits in a small integer.

inline bool is_collection(Term term) {
  return !term.is_small() && (term.layout() == Layout::Leaf || term.layout() == Layout::Branch);
}
inline bool is_collection_of(SymbolId symbol, Term term) { return !term.is_suspended() && term.symbol() == symbol; }

inline std::span<const Term> leaf_elements(Term leaf) { return {leaf.slots() + 1, leaf.slot_count() - 1}; }
// How the elements of a leaf were grouped: its binary tree in preorder, from the lowest bit, 1 for an application.
inline std::uint64_t leaf_grouping(Term leaf) { return leaf.arg(0).as_index(); }
// A small bag that was put together by `join` keeps the order of its elements in that slot instead, four bits for each.
// It decides how the bag is printed and which match comes first, and nothing else.
constexpr std::size_t kMostOrdered = 15;
constexpr std::uint64_t kOrdered = std::uint64_t{1} << 4 * kMostOrdered;
inline bool has_written_order(Term bag) { return bag.layout() == Layout::Leaf && (leaf_grouping(bag) & kOrdered) != 0; }
// Where the element is that was written at `place`.
inline std::size_t written_index(Term bag, std::size_t place) {
  return has_written_order(bag) ? leaf_grouping(bag) >> 4 * place & 15 : place;
}
inline Term left_part(Term branch) { return branch.arg(2); }
inline Term right_part(Term branch) { return branch.arg(3); }
inline Term first_element(Term collection) { return collection.arg(1); }
inline std::size_t length(Term collection) {
  return collection.layout() == Layout::Leaf ? collection.slot_count() - 1 : collection.arg(0).as_index() >> 8;
}
// The elements from `index` to the end of the leaf that holds it.
inline std::span<const Term> run_from(Term collection, std::size_t index) {
  while (collection.layout() == Layout::Branch) {
    const std::size_t on_left = length(left_part(collection));
    collection = index < on_left ? left_part(collection) : right_part(collection);
    index -= index < on_left ? 0 : on_left;
  }
  return leaf_elements(collection).subspan(index);
}

// Whether `term` is the symbol's identity, or nothing at all.
inline bool is_empty(Terms& terms, SymbolId symbol, Term term) {
  const Term identity = terms.identity(symbol);
  if (term == identity || term == terms.nothing()) return true;
  return identity && !identity.is_small() && !term.is_suspended() && term.symbol() == identity.symbol() &&
         terms.equal(term, identity);
}
// An `idr:` identity counts as an element, since matching does not know it.
inline std::size_t count_elements(Terms& terms, SymbolId symbol, Term term) {
  if (is_collection_of(symbol, term)) return length(term);
  return term == terms.nothing() || (terms.matches_identity(symbol) && is_empty(terms, symbol, term)) ? 0 : 1;
}
inline Term element_at(SymbolId symbol, Term term, std::size_t index) {
  return is_collection_of(symbol, term) ? run_from(term, index)[0] : term;
}
inline Term empty_collection(Terms& terms, SymbolId symbol) {
  return terms.matches_identity(symbol) ? terms.identity(symbol) : terms.nothing();
}

// The elements of both: concatenated, or merged if the symbol is commutative.
Term join(Terms& terms, SymbolId symbol, Term a, Term b);
// The elements of `a` and then those of `b`, even if the symbol is commutative.
Term append(Terms& terms, SymbolId symbol, Term a, Term b);
// These elements, in just this order.
Term make_collection(Terms& terms, SymbolId symbol, std::span<const Term> elements);
Term slice(Terms& terms, SymbolId symbol, Term term, std::size_t begin, std::size_t end);
// All but the elements at `indices`, which ascend.
Term without(Terms& terms, SymbolId symbol, Term term, std::span<const std::size_t> indices);
void append_elements(Terms& terms, SymbolId symbol, Term term, std::vector<Term>& elements);

// The number of leading elements for which `before` holds; it must hold for no element after one that fails it.
template <class Predicate>
std::size_t partition_point(Term collection, const Predicate& before) {
  std::size_t skipped = 0;
  while (collection.layout() == Layout::Branch) {
    const bool right = before(first_element(right_part(collection)));
    skipped += right ? length(left_part(collection)) : 0;
    collection = right ? right_part(collection) : left_part(collection);
  }
  const std::span<const Term> elements = leaf_elements(collection);
  return skipped +
         static_cast<std::size_t>(std::partition_point(elements.begin(), elements.end(), before) - elements.begin());
}

}  // namespace doppio

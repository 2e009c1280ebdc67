#include "term/representation.h"

#include "term/collection.h"

namespace doppio {
namespace {

// A long collection has no grouping or written order.
bool is_arranged_alike(Term a, Term b) {
  if (a.layout() == b.layout()) return a.layout() == Layout::Branch || a.arg(0) == b.arg(0);
  return a.is_commutative() && !has_written_order(a) && !has_written_order(b);
}

bool same_elements(Terms& terms, Term a, Term b) {
  if (a == b) return true;
  if (a.layout() == Layout::Branch && b.layout() == Layout::Branch && length(left_part(a)) == length(left_part(b)))
    return same_elements(terms, left_part(a), left_part(b)) && same_elements(terms, right_part(a), right_part(b));
  for (std::size_t done = 0; done < length(a);) {
    const std::span<const Term> left = run_from(a, done);
    const std::span<const Term> right = run_from(b, done);
    for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i, ++done) {
      if (!same_representation(terms, left[i], right[i])) return false;
    }
  }
  return true;
}

}  // namespace

bool same_representation(Terms& terms, Term a, Term b) {
  for (;;) {
    if (a == b) return true;
    for (Term* term : {&a, &b}) {
      if (term->is_suspended() && term->layout() == Layout::Spent) *term = terms.view(*term);
    }
    if (a.is_suspended() != b.is_suspended() || a.symbol() != b.symbol()) return false;
    if (a.symbol() <= SymbolId::Variable) return terms.equal(a, b);
    budget::poll();
    ++terms.store().nodes_visited;
    if (is_collection(a)) return length(a) == length(b) && is_arranged_alike(a, b) && same_elements(terms, a, b);
    const std::size_t arity = a.arity();
    if (arity != b.arity() || arity == 0) return arity == b.arity();
    for (std::size_t i = 0; i + 1 < arity; ++i) {
      if (!same_representation(terms, a.arg(i), b.arg(i))) return false;
    }
    a = a.arg(arity - 1);
    b = b.arg(arity - 1);
  }
}

}  // namespace doppio

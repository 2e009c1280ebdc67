#include "term/formula.h"

#include "term/collection.h"

namespace doppio {

BddNode diagram_of(Terms& terms, Term term) {
  Store& store = terms.store();
  const bool suspended = term.is_suspended();
  term = terms.view(term);
  const SymbolId symbol = term.symbol();
  if (symbol == SymbolId::True || symbol == SymbolId::False)
    return symbol == SymbolId::True ? BddNode::True : BddNode::False;
  if (symbol == SymbolId::Formula) return static_cast<BddNode>(term.arg(0).as_index());
  if (is_formula(terms, term)) {
    constexpr std::uint64_t kNodesPerOperation = 10;
    budget::poll();
    BddNode whole = symbol == SymbolId::And ? BddNode::True : BddNode::False;
    const std::array parts{left_part, right_part};
    for (std::size_t i = 0; i < (term.layout() == Layout::Leaf ? length(term) : parts.size()); ++i) {
      const BddNode part = diagram_of(terms, term.layout() == Layout::Leaf ? leaf_elements(term)[i] : parts[i](term));
      store.nodes_visited += kNodesPerOperation;
      whole = symbol == SymbolId::And ? store.bdd.conjoin(whole, part) : store.bdd.exclusive(whole, part);
    }
    return whole;
  }
  const std::uint32_t hash = terms.hash(term);
  const std::optional<std::uint32_t> known = store.atoms.find(terms, term, hash);
  // An atom may have been met in an unevaluated term first; only a value may be handed out again.
  if (known && !suspended && store.atoms[*known] != term) store.atoms.replace(*known, term);
  return store.bdd.variable(known ? *known : store.atoms.add(term, hash));
}

Term formula_of(Terms& terms, BddNode diagram) {
  const Store& store = terms.store();
  if (Bdd::is_constant(diagram)) return terms.boolean(diagram == BddNode::True);
  if (store.bdd.low(diagram) == BddNode::False && store.bdd.high(diagram) == BddNode::True) {
    return store.atoms[store.bdd.top_variable(diagram)];
  }
  return terms.tuple(std::array{Term::index(index_of(diagram))}, SymbolId::Formula, terms.sort_of(terms.boolean(true)));
}

Term monomial_of(Terms& terms, std::span<const std::uint32_t> atoms) {
  SmallVector<Term, 16> factors;
  for (const std::uint32_t atom : atoms) factors.push_back(terms.store().atoms[atom]);
  return factors.empty() ? terms.boolean(true) : make_collection(terms, SymbolId::And, as_span(factors));
}

Term conjoin_long_monomials(Terms& terms, Term a, Term b) {
  constexpr std::size_t kLong = 32;
  const Bdd& bdd = terms.store().bdd;
  const auto atoms_in = [&](Term term) -> std::size_t {
    if (term.symbol() == SymbolId::Formula) return bdd.monomial_length(diagram_of(terms, term));
    return term.symbol() == SymbolId::And ? length(term) : static_cast<std::size_t>(term.symbol() != SymbolId::Xor);
  };
  const std::array sizes{atoms_in(a), atoms_in(b)};
  if (std::min(sizes[0], sizes[1]) == 0 || std::max(sizes[0], sizes[1]) < kLong) return {};
  a = written_out(terms, SymbolId::And, a);
  b = written_out(terms, SymbolId::And, b);
  const auto atom = [&](Term term, std::size_t index) {
    return bdd.top_variable(diagram_of(terms, element_at(SymbolId::And, term, index)));
  };
  if (atom(a, sizes[0] - 1) < atom(b, 0)) return append(terms, SymbolId::And, a, b);
  return atom(b, sizes[1] - 1) < atom(a, 0) ? append(terms, SymbolId::And, b, a) : Term();
}

Term written_out(Terms& terms, SymbolId symbol, Term term) {
  if (term.symbol() != SymbolId::Formula) return term;
  Bdd& bdd = terms.store().bdd;
  const BddNode diagram = diagram_of(terms, term);
  if (symbol != (bdd.monomial_length(diagram) > 0 ? SymbolId::And : SymbolId::Xor)) return term;
  std::vector<Term> monomials;
  bdd.for_each_monomial(diagram, [&](std::span<const std::uint32_t> atoms) {
    monomials.push_back(monomial_of(terms, atoms));
    return true;
  });
  return make_collection(terms, SymbolId::Xor, monomials);
}

}  // namespace doppio

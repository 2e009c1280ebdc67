// Making and comparing the terms of one signature. Nothing here evaluates, so nothing here moves a term.
// Terms are ordered by structure, never by address, and are equal modulo associativity and commutativity.
#pragma once

#include <deque>

#include "support/hash_index.h"
#include "term/bdd.h"
#include "term/heap.h"

namespace doppio {

class Terms;

// Gives each distinct term a number.
class TermTable {
 public:
  explicit TermTable(Heap& heap) : terms_(heap) {}
  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  Term operator[](std::size_t index) const { return terms_[index]; }
  std::optional<std::uint32_t> find(Terms& terms, Term term, std::uint32_t hash) const;
  // The term must not be there yet.
  std::uint32_t add(Term term, std::uint32_t hash);
  // Puts an equal term in the place of one.
  void replace(std::uint32_t index, Term term) { terms_.set(index, term); }
  void clear();

 private:
  Roots terms_;
  HashIndex index_;
};

// What lasts for one reduction: the heap, and the decision diagrams that its Boolean terms refer to.
struct Store {
  Heap heap;
  Bdd bdd;
  TermTable atoms{heap};
  // Set when a term of an error sort is made.
  bool ill_sorted = false;
  // Counts the nodes that have been hashed, compared or turned into diagrams, so that memoising can be charged for
  // them.
  std::uint64_t nodes_visited = 0;

  void clear() {
    heap.clear();
    bdd.clear();
    atoms.clear();
    ill_sorted = false;
  }
};

class Terms {
 public:
  Terms(Store& store, const Signature& signature);
  // After the symbols from `first` on have changed.
  void refresh(std::size_t first);

  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const SortOrder& sorts() const { return signature_.sorts(); }
  Store& store() { return store_; }
  Heap& heap() { return store_.heap; }

  // Each constant is one word, so constants can be compared as words.
  [[nodiscard]] Term constant(SymbolId symbol) const { return Term::at(&info(symbol).constant); }
  [[nodiscard]] Term boolean(bool value) const { return value ? true_ : false_; }
  [[nodiscard]] Term nothing() const { return nothing_; }
  // Null if the symbol has none.
  [[nodiscard]] Term identity(SymbolId symbol) const { return info(symbol).identity; }
  // The header of an application, but for its sort.
  [[nodiscard]] std::uint64_t node_header(SymbolId symbol) const { return info(symbol).header; }

  // An application of a symbol that is not associative, with its least sort.
  Term node(SymbolId symbol, std::span<const Term> args);
  // Any symbol may be suspended; an associative one has two arguments then.
  Term suspension(SymbolId symbol, std::span<const Term> args);
  // A node that is not a term, but holds terms for the engine.
  Term tuple(std::span<const Term> slots, SymbolId symbol = SymbolId::Nothing, SortId sort = SortId::Universal);
  Term text(SymbolId symbol, SortId sort, std::string_view bytes);

  [[nodiscard]] SortId sort_of(Term term) const {
    if (!term.is_small()) return term.stored_sort();
    return integer_sorts_[static_cast<std::size_t>(term.integer() >= 0) + static_cast<std::size_t>(term.integer() > 0)];
  }
  [[nodiscard]] bool has_sort(Term term, SortId sort) const { return sorts().leq(sort_of(term), sort); }
  [[nodiscard]] SortId result_sort(SymbolId symbol, std::span<const Term> args) const;
  // The sort of a collection made of two parts.
  SortId joined_sort(SymbolId symbol, SortId left, SortId right);
  // The one sort of all well-sorted collections of the symbol; `Universal` if they can have several.
  [[nodiscard]] SortId uniform_sort(SymbolId symbol) const { return info(symbol).uniform_sort; }
  [[nodiscard]] bool is_assoc(SymbolId symbol) const { return info(symbol).assoc; }
  [[nodiscard]] bool is_comm(SymbolId symbol) const { return (info(symbol).header & header::kCommutative) != 0; }
  [[nodiscard]] bool matches_identity(SymbolId symbol) const { return info(symbol).matches_identity; }

  // A term in the shape of a value, for looking at. The parts of a suspension may be suspensions again.
  Term view(Term term) { return term.is_suspended() ? view_suspension(term) : term; }

  int compare(Term a, Term b) {
    if (a == b) return 0;
    if (a.is_small() && b.is_small()) return a.integer() < b.integer() ? -1 : 1;
    return compare_structure(a, b);
  }
  bool equal(Term a, Term b) { return a == b || (!(a.is_small() && b.is_small()) && compare_structure(a, b) == 0); }
  // Twenty bits, kept in the header. Equal terms have equal hashes.
  std::uint32_t hash(Term term);

 private:
  struct SymbolInfo {
    mutable std::uint64_t constant = 0;
    std::uint64_t header = 0;
    Term identity;
    SortId uniform_sort = SortId::Universal;
    bool assoc = false;
    bool matches_identity = false;
  };
  [[nodiscard]] const SymbolInfo& info(SymbolId symbol) const { return *symbols_[index_of(symbol)]; }
  Term view_suspension(Term term);
  int compare_structure(Term a, Term b);
  int compare_collections(Term a, Term b);
  std::uint32_t compute_hash(Term term);

  Store& store_;
  const Signature& signature_;
  std::deque<SymbolInfo> storage_;  // Never shrinks: compiled code holds the addresses of constants.
  std::vector<SymbolInfo*> symbols_;
  Arena identities_;
  std::array<SortId, 3> integer_sorts_;
  Term true_;
  Term false_;
  Term nothing_;
};

}  // namespace doppio

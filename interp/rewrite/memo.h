// The results of calls, by symbol and arguments, for one reduction.
// Arguments that are equal modulo associativity and commutativity may still give different results, since the order in
// which a bag was written decides which match comes first. So keys must be the same in that too.
#pragma once

#include "term/terms.h"

namespace doppio {

class MemoTable {
 public:
  explicit MemoTable(Heap& heap) : keys_(heap), values_(heap) {}

  struct Key {
    Term term;
    std::uint32_t hash;
  };
  struct Entry {
    Term value;
    double cost;  // The rewrites that it would take to compute it without the table.
  };

  static Key key(Terms& terms, SymbolId symbol, std::size_t context, std::span<const Term> args);
  std::optional<Entry> find(Terms& terms, Key key) const;
  // A table that nobody asked for is emptied when it gets large, so that it costs bounded memory.
  void add(Terms& terms, Key key, Entry entry, bool declared);
  void clear();

  double work_saved = 0;

 private:
  [[nodiscard]] std::optional<std::uint32_t> place_of(Terms& terms, Key key) const;

  HashIndex index_;
  Roots keys_;
  Roots values_;
  std::vector<double> costs_;
  bool has_declared_ = false;
};

}  // namespace doppio

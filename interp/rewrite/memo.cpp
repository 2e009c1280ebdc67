#include "rewrite/memo.h"

#include "term/collection.h"
#include "term/representation.h"

namespace doppio {

MemoTable::Key MemoTable::key(Terms& terms, SymbolId symbol, std::size_t context, std::span<const Term> args) {
  SmallVector<Term, 8> slots{Term::index(index_of(symbol) << 2 | context)};
  std::uint64_t hash = mix_hash(slots[0].word(), 0);
  for (const Term arg : args) {
    slots.push_back(arg);
    hash = mix_hash(hash, arg.is_small() ? arg.word() : terms.hash(arg));
    if (is_collection(arg) && arg.is_commutative() && has_written_order(arg)) hash = mix_hash(hash, leaf_grouping(arg));
  }
  return {terms.tuple(as_span(slots)), static_cast<std::uint32_t>(hash)};
}

std::optional<std::uint32_t> MemoTable::place_of(Terms& terms, Key key) const {
  return index_.find(key.hash, [&](std::uint32_t place) { return same_representation(terms, keys_[place], key.term); });
}

std::optional<MemoTable::Entry> MemoTable::find(Terms& terms, Key key) const {
  const std::optional<std::uint32_t> index = place_of(terms, key);
  return index ? std::optional(Entry{values_[*index], costs_[*index]}) : std::nullopt;
}

void MemoTable::add(Terms& /*terms*/, Key key, Entry entry, bool declared) {
  constexpr std::size_t kMostUnasked = 1 << 20;
  constexpr double kHighestCost = 1e30;
  has_declared_ |= declared;
  if (keys_.size() >= kMostUnasked && !has_declared_) clear();
  index_.add(key.hash);
  keys_.push_back(key.term);
  values_.push_back(entry.value);
  costs_.push_back(std::clamp(entry.cost, 0.0, kHighestCost));
}

void MemoTable::clear() {
  index_ = {};
  keys_.truncate(0);
  values_.truncate(0);
  costs_.clear();
  has_declared_ = false;
}

}  // namespace doppio

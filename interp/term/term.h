// A term while it is being rewritten: one word, which is a small integer or points at a header and its slots.
//
//   ...01  an integer of 62 bits
//   ...00  a value: a term in normal form
//   ...10  a suspension: a term that has not been evaluated. It is laid out like a value, so it can be looked at,
//          with one more slot that keeps its value once that is known.
//
// Terms are immutable but for that slot and the cached hash. The collector moves them; see `heap.h`.
#pragma once

#include <cstdint>
#include <string_view>

#include "term/signature.h"

namespace doppio {

// Zero is not a layout: the collector overwrites the header of a moved term with its new address.
enum class Layout : std::uint8_t {
  Node = 1,    // The arguments.
  Suspension,  // The arguments, then the value or null.
  Spent,       // A suspension whose arguments have been dropped.
  Leaf,        // A short collection: its grouping, then its elements.
  Branch,      // A long collection: length and height, first element, left part, right part.
  Bytes,       // A byte count, then the bytes.
};

// From the top: layout 3 bits, commutative 1, slots 8, hash 20, symbol 20, sort 12.
namespace header {
constexpr int kSymbolShift = 12;
constexpr int kHashShift = 32;
constexpr int kSlotsShift = 52;
constexpr int kLayoutShift = 61;
constexpr std::uint64_t kSortMask = (1U << kSymbolShift) - 1;
constexpr std::uint64_t kHashMask = (1U << (kSlotsShift - kHashShift)) - 1;
constexpr std::uint64_t kCommutative = std::uint64_t{1} << 60;

constexpr std::uint64_t make(Layout layout, SymbolId symbol, SortId sort, std::size_t slots) {
  return index_of(layout) << kLayoutShift | slots << kSlotsShift | index_of(symbol) << kSymbolShift | index_of(sort);
}
}  // namespace header

class Term {
 public:
  static constexpr std::uint64_t kSmallTag = 1;
  static constexpr std::uint64_t kSuspendedTag = 2;
  static constexpr int kTagBits = 2;

  constexpr Term() = default;
  static constexpr Term from_word(std::uint64_t word) { return Term(word); }
  static Term at(const std::uint64_t* cell) { return Term(reinterpret_cast<std::uint64_t>(cell)); }
  static constexpr bool fits_small(std::int64_t value) {
    return value >= -(std::int64_t{1} << 61) && value < std::int64_t{1} << 61;
  }
  static constexpr Term small(std::int64_t value) {
    return Term(static_cast<std::uint64_t>(value) << kTagBits | kSmallTag);
  }
  static constexpr Term index(std::size_t value) { return small(static_cast<std::int64_t>(value)); }

  [[nodiscard]] constexpr std::uint64_t word() const { return word_; }
  explicit constexpr operator bool() const { return word_ != 0; }
  // The same word. For equality as terms, see `Terms::equal`.
  friend constexpr bool operator==(Term, Term) = default;

  [[nodiscard]] constexpr bool is_small() const { return (word_ & kSmallTag) != 0; }
  [[nodiscard]] constexpr bool is_suspended() const { return (word_ & kSuspendedTag) != 0; }
  [[nodiscard]] constexpr std::int64_t integer() const { return static_cast<std::int64_t>(word_) >> kTagBits; }
  [[nodiscard]] constexpr std::size_t as_index() const { return word_ >> kTagBits; }
  [[nodiscard]] SymbolId symbol() const {
    return is_small() ? SymbolId::Integer
                      : static_cast<SymbolId>(static_cast<std::uint32_t>(*cell()) >> header::kSymbolShift);
  }

  // The rest is not for small integers.
  [[nodiscard]] std::uint64_t* cell() const { return reinterpret_cast<std::uint64_t*>(word_ & ~kSuspendedTag); }
  [[nodiscard]] Layout layout() const { return static_cast<Layout>(*cell() >> header::kLayoutShift); }
  [[nodiscard]] SortId stored_sort() const { return static_cast<SortId>(*cell() & header::kSortMask); }
  [[nodiscard]] bool is_commutative() const { return (*cell() & header::kCommutative) != 0; }
  [[nodiscard]] std::size_t slot_count() const { return *cell() >> header::kSlotsShift & 0xFF; }
  [[nodiscard]] Term* slots() const { return reinterpret_cast<Term*>(cell() + 1); }
  [[nodiscard]] Term arg(std::size_t position) const { return slots()[position]; }
  [[nodiscard]] std::size_t arity() const { return slot_count() - static_cast<std::size_t>(layout() != Layout::Node); }
  [[nodiscard]] Term& cached_value() const { return slots()[slot_count() - 1]; }
  [[nodiscard]] std::string_view bytes() const { return {reinterpret_cast<const char*>(cell() + 2), cell()[1]}; }
  [[nodiscard]] std::size_t words() const {
    return layout() == Layout::Bytes ? 2 + (cell()[1] + 7) / 8 : 1 + slot_count();
  }

 private:
  explicit constexpr Term(std::uint64_t word) : word_(word) {}
  std::uint64_t word_ = 0;
};

}  // namespace doppio

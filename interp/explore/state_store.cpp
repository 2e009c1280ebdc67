#include "explore/state_store.h"

#include <cstring>

#include "term/collection.h"
#include "term/formula.h"

namespace doppio {
namespace {

// The two low bits of each number.
enum Tag : std::uint64_t { kInterned, kSmall, kSymbol, kCollection };
constexpr std::size_t kLongestNumber = 10;

std::uint64_t read(const std::uint8_t*& at) {
  std::uint64_t number = *at & 0x7FU;
  for (int shift = 7; (*at++ & 0x80) != 0; shift += 7) number |= std::uint64_t{*at & 0x7FU} << shift;
  return number;
}

}  // namespace

void StateStore::make_room(std::size_t bytes) {
  if (end_ + bytes <= capacity_) return;
  capacity_ = 2 * (end_ + bytes);
  void* larger = std::realloc(bytes_.get(), capacity_);
  if (!larger) throw Stopped(StopReason::Memory);
  std::ignore = bytes_.release();
  bytes_.reset(static_cast<std::uint8_t*>(larger));
}

inline void StateStore::write(std::uint64_t number) {
  std::uint8_t* at = bytes_.get() + end_;
  for (; number >= 0x80; number >>= 7) *at++ = static_cast<std::uint8_t>(number | 0x80);
  *at = static_cast<std::uint8_t>(number);
  end_ = static_cast<std::size_t>(at + 1 - bytes_.get());
}

inline void StateStore::write_part(Terms& terms, Term part) {
  part = interner_.intern(terms, part);
  if (part.is_small()) return write(part.word());
  write(part.words() == 1 ? index_of(part.symbol()) << 2 | kSymbol : Interner::number_of(part) << 2 | kInterned);
}

void StateStore::encode(Terms& terms, Term term, int depth) {
  static_assert(kSmall == Term::kSmallTag);
  make_room(3 * kLongestNumber);
  if (term.is_small() || term.is_suspended() || is_formula_symbol(term.symbol())) return write_part(terms, term);
  if (is_collection(term)) {
    const std::size_t size = length(term);
    make_room((size + 3) * kLongestNumber);
    write(index_of(term.symbol()) << 2 | kCollection);
    write(size);
    for (std::size_t done = 0; done < size;) {
      const std::span<const Term> run = run_from(term, done);
      for (const Term element : run) write_part(terms, element);
      done += run.size();
    }
  } else if (term.layout() == Layout::Node && term.symbol() >= SymbolId::FirstDeclared && term.arity() > 0 &&
             !term.is_commutative() &&
             (depth == 0 || (depth == 1 && term.arity() == 1 && is_collection(term.arg(0))))) {
    write(index_of(term.symbol()) << 2 | kSymbol);
    write(index_of(term.stored_sort()));
    for (std::size_t i = 0; i < term.arity(); ++i) encode(terms, term.arg(i), depth + 1);
  } else {
    write_part(terms, term);
  }
}

Term StateStore::decode(Terms& terms, const std::uint8_t*& at) const {
  const std::uint64_t number = read(at);
  const auto symbol = static_cast<SymbolId>(number >> 2);
  if ((number & 3) == kSmall) return Term::from_word(number);
  if ((number & 3) == kInterned) return interner_.numbered(number >> 2);
  const bool collection = (number & 3) == kCollection;
  const std::size_t size = collection ? read(at) : terms.node_header(symbol) >> header::kSlotsShift & 0xFF;
  if (size == 0) return terms.constant(symbol);
  const auto sort = static_cast<SortId>(collection ? 0 : read(at));
  SmallVector<Term, 32> parts(size, boost::container::default_init);
  for (Term& part : parts) part = decode(terms, at);
  return collection ? make_collection(terms, symbol, as_span(parts)) : terms.tuple(as_span(parts), symbol, sort);
}

Term StateStore::term(Terms& terms, StateId id) const {
  const std::uint8_t* at = bytes_.get() + starts_[index_of(id)];
  return decode(terms, at);
}

StateStore::Insertion StateStore::insert(Terms& terms, Term state) {
  const std::size_t start = end_ = starts_.back();
  encode(terms, state, 0);
  const auto text = [&](std::size_t from, std::size_t to) {
    return std::string_view(reinterpret_cast<const char*>(bytes_.get()) + from, to - from);
  };
  const std::string_view code = text(start, end_);
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(code));
  const std::optional<std::uint32_t> known =
      index_.find(hash, [&](std::uint32_t id) { return text(starts_[id], starts_[id + 1]) == code; });
  if (known) return {static_cast<StateId>(*known), false};
  const auto id = static_cast<StateId>(index_.add(hash));
  starts_.push_back(end_);
  return {id, true};
}

}  // namespace doppio

#include "term/terms.h"

#include <cstring>

#include "term/collection.h"
#include "term/convert.h"
#include "term/formula.h"
#include "term/rope.h"
#include "term/text.h"

namespace doppio {
namespace {

template <class T>
int order(T a, T b) {
  return a < b ? -1 : static_cast<int>(b < a);
}

// One to one on twenty bits, so that long chains of one operator do not fall into a short cycle.
std::uint32_t scramble(std::uint64_t bits) {
  bits = (bits * 0x9E377 + 0x5BD1) & header::kHashMask;
  return static_cast<std::uint32_t>(bits ^ (bits >> 9));
}

}  // namespace

std::optional<std::uint32_t> TermTable::find(Terms& terms, Term term, std::uint32_t hash) const {
  return index_.find(static_cast<std::uint32_t>(mix_hash(hash, 0)),
                     [&](std::uint32_t index) { return terms.equal(terms_[index], term); });
}

std::uint32_t TermTable::add(Term term, std::uint32_t hash) {
  terms_.push_back(term);
  return index_.add(static_cast<std::uint32_t>(mix_hash(hash, 0)));
}

void TermTable::clear() {
  terms_.truncate(0);
  index_ = {};
}

Terms::Terms(Store& store, const Signature& signature)
    : store_(store),
      signature_(signature),
      integer_sorts_{sorts().with_role(SortRole::Negative), sorts().with_role(SortRole::Zero),
                     sorts().with_role(SortRole::Positive)} {
  refresh(0);
}

void Terms::refresh(std::size_t first) {
  while (symbols_.size() < signature_.symbol_count()) symbols_.push_back(&storage_.emplace_back());
  for (std::size_t index = first; index < signature_.symbol_count(); ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Symbol& symbol = signature_.symbol(id);
    SymbolInfo& entry = *symbols_[index] = {};
    entry.constant = header::make(Layout::Node, id, symbol.op ? symbol.ranks[0].result : SortId::Universal, 0);
    entry.header = header::make(Layout::Node, id, SortId::Universal, symbol.arity()) |
                   (symbol.is_comm() ? header::kCommutative : 0);
    entry.assoc = symbol.is_assoc();
    if (entry.assoc && symbol.ranks.size() == 1) entry.uniform_sort = symbol.top().result;
  }
  true_ = constant(SymbolId::True);
  false_ = constant(SymbolId::False);
  nothing_ = constant(SymbolId::Nothing);
  for (std::size_t index = first; index < signature_.symbol_count(); ++index) {
    const Symbol& symbol = signature_.symbol(static_cast<SymbolId>(index));
    if (const Expr identity = symbol.identity()) {
      symbols_[index]->identity = identities_.pin(to_value(*this, identity));
      symbols_[index]->matches_identity = symbol.matches_identity();
    }
  }
}

SortId Terms::result_sort(SymbolId symbol, std::span<const Term> args) const {
  std::array<SortId, kMaxArity> argument_sorts;
  for (std::size_t i = 0; i < args.size(); ++i) argument_sorts[i] = sort_of(args[i]);
  return signature_.result_sort(symbol, std::span(argument_sorts).first(args.size()));
}

SortId Terms::joined_sort(SymbolId symbol, SortId left, SortId right) {
  if (const SortId sort = uniform_sort(symbol);
      sort != SortId::Universal && sorts().leq(left, sort) && sorts().leq(right, sort)) {
    return sort;
  }
  const SortId sort = signature_.result_sort(symbol, std::array{left, right});
  store_.ill_sorted |= sorts().is_error(sort);
  return sort;
}

Term Terms::node(SymbolId symbol, std::span<const Term> args) {
  if (args.empty()) return constant(symbol);
  const SortId sort = result_sort(symbol, args);
  store_.ill_sorted |= sorts().is_error(sort);
  const Term term = tuple(args);
  *term.cell() = node_header(symbol) | index_of(sort);
  return term;
}

Term Terms::suspension(SymbolId symbol, std::span<const Term> args) {
  // As in CafeOBJ, an identity element goes even where nothing is evaluated. So does an empty extension.
  if (args.size() == 2 && is_empty(*this, symbol, args[0]) && args[1] != nothing_) return args[1];
  if (args.size() == 2 && is_empty(*this, symbol, args[1])) return args[0];
  const SortId sort = result_sort(symbol, args);
  std::uint64_t* cell = heap().allocate(args.size() + 2);
  *cell =
      header::make(Layout::Suspension, symbol, sort, args.size() + 1) | (node_header(symbol) & header::kCommutative);
  *std::ranges::copy(args, Term::at(cell).slots()).out = Term();
  return Term::from_word(Term::at(cell).word() | Term::kSuspendedTag);
}

Term Terms::tuple(std::span<const Term> slots, SymbolId symbol, SortId sort) {
  std::uint64_t* cell = heap().allocate(slots.size() + 1);
  *cell = header::make(Layout::Node, symbol, sort, slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) cell[i + 1] = slots[i].word();
  return Term::at(cell);
}

Term Terms::text(SymbolId symbol, SortId sort, std::string_view bytes) {
  if (bytes.size() > 1 << 24) budget::require_room(bytes.size());
  const std::size_t words = 2 + (bytes.size() + 7) / 8;
  std::uint64_t* cell = heap().allocate(words);
  cell[words - 1] = 0;
  cell[0] = header::make(Layout::Bytes, symbol, sort, 0);
  cell[1] = bytes.size();
  if (!bytes.empty()) std::memcpy(cell + 2, bytes.data(), bytes.size());
  return Term::at(cell);
}

Term Terms::view_suspension(Term term) {
  if (term.layout() == Layout::Spent) {
    if (!heap().spent_is_value) throw TermDropped();
    return term.cached_value() ? term.cached_value() : nothing_;
  }
  const SymbolId symbol = term.symbol();
  if (term.arity() == 0) return constant(symbol);
  if (!is_assoc(symbol)) return Term::at(term.cell());
  budget::poll();
  const ScopedValue unchanged(store_.ill_sorted, store_.ill_sorted);
  const auto part = [&](Term arg) { return arg.symbol() == symbol ? view(arg) : arg; };
  return view(join(*this, symbol, part(term.arg(0)), part(term.arg(1))));
}

int Terms::compare_structure(Term a, Term b) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return compare_structure(a, b); });
  for (;;) {
    a = view(a);
    b = view(b);
    if (a == b) return 0;
    if (a.is_small() || b.is_small())
      return a.is_small() && b.is_small() ? order(a.integer(), b.integer()) : a.is_small() ? -1 : 1;
    const SymbolId symbol = a.symbol();
    if (is_formula_symbol(symbol) && is_formula_symbol(b.symbol())) {
      const bool first = is_formula(*this, a);
      if (first != is_formula(*this, b)) return first ? -1 : 1;
      if (first) {
        const BddNode diagram = diagram_of(*this, a);
        return order(diagram, diagram_of(*this, b));
      }
    }
    if (symbol != b.symbol()) return order(symbol, b.symbol());
    if (is_long_string(a) || is_long_string(b)) {
      // Hashes are kept, and tell most strings of one length apart without reading them.
      const auto key = [&](Term string) { return std::pair(count_characters(string), hash(string)); };
      return key(a) != key(b) ? order(key(a), key(b)) : compare_texts(a, b);
    }
    if (a.layout() == Layout::Bytes) {
      const int bytes = order(a.bytes().compare(b.bytes()), 0);
      return bytes != 0 ? bytes : order(a.stored_sort(), b.stored_sort());
    }
    budget::poll();
    ++store_.nodes_visited;
    if (is_collection(a)) return compare_collections(a, b);
    const std::size_t arity = a.arity();
    if (arity == 0) return 0;
    if (a.is_commutative()) {
      const auto x = static_cast<std::size_t>(compare(a.arg(0), a.arg(1)) > 0);
      const auto y = static_cast<std::size_t>(compare(b.arg(0), b.arg(1)) > 0);
      const int smaller = compare(a.arg(x), b.arg(y));
      return smaller != 0 ? smaller : compare(a.arg(1 - x), b.arg(1 - y));
    }
    for (std::size_t i = 0; i + 1 < arity; ++i) {
      if (const int difference = compare(a.arg(i), b.arg(i)); difference != 0) return difference;
    }
    a = a.arg(arity - 1);
    b = b.arg(arity - 1);
  }
}

int Terms::compare_collections(Term a, Term b) {
  const std::size_t size = length(a);
  if (size != length(b)) return order(size, length(b));
  for (std::size_t done = 0; done < size;) {
    const std::span<const Term> left = run_from(a, done);
    const std::span<const Term> right = run_from(b, done);
    const std::size_t common = std::min(left.size(), right.size());
    for (std::size_t i = 0; i < common && left.data() != right.data(); ++i) {
      if (const int difference = compare(left[i], right[i]); difference != 0) return difference;
    }
    done += common;
  }
  return 0;
}

std::uint32_t Terms::hash(Term term) {
  term = view(term);
  if (term.is_small()) return static_cast<std::uint32_t>(mix_hash(term.word(), 0) & header::kHashMask);
  if (const auto known = static_cast<std::uint32_t>(*term.cell() >> header::kHashShift & header::kHashMask); known != 0)
    return known;
  // Lists and numerals are deep in their last argument. Going up that spine from its end needs no deep stack.
  SmallVector<Term, 8> spine{term};
  while (spine.back().layout() == Layout::Node && spine.back().arity() > 0 && !is_formula(*this, spine.back())) {
    const Term last = view(spine.back().arg(spine.back().arity() - 1));
    if (last.is_small() || (*last.cell() >> header::kHashShift & header::kHashMask) != 0) break;
    spine.push_back(last);
  }
  std::uint32_t computed = 0;
  for (; !spine.empty(); spine.pop_back()) {
    budget::poll();
    ++store_.nodes_visited;
    computed = static_cast<std::uint32_t>(compute_hash(spine.back()) & header::kHashMask);
    *spine.back().cell() |= std::uint64_t{computed} << header::kHashShift;
  }
  return computed;
}

// The hash of a collection is a sum, or a polynomial, in its elements, so it does not depend on how it is cut up.
std::uint32_t Terms::compute_hash(Term term) {
  if (is_formula(*this, term)) return static_cast<std::uint32_t>(mix_hash(index_of(diagram_of(*this, term)), 1));
  if (term.symbol() == SymbolId::String) return static_cast<std::uint32_t>(hash_text(*this, term));
  if (term.layout() == Layout::Bytes) return static_cast<std::uint32_t>(std::hash<std::string_view>{}(term.bytes()));
  const std::uint64_t base = term.is_commutative() ? 1 : kHashBase;
  std::uint64_t sum = 0;
  if (term.layout() == Layout::Branch) {
    sum = hash_of_both(hash(left_part(term)), hash(right_part(term)), base == 1 ? 0 : length(right_part(term)));
  } else if (term.layout() == Layout::Leaf) {
    for (const Term element : leaf_elements(term)) sum = sum * base + scramble(hash(element));
  } else {
    for (std::size_t i = 0; i < term.arity(); ++i) sum = sum * base + scramble(hash(term.arg(i)));
    sum = scramble(sum + mix_hash(index_of(term.symbol()), 0));
  }
  return static_cast<std::uint32_t>(sum);
}

}  // namespace doppio

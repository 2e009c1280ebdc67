#include "explore/interner.h"

#include "term/collection.h"
#include "term/formula.h"
#include "term/text.h"

namespace doppio {
namespace {

constexpr std::uint64_t kCachedHash = header::kHashMask << header::kHashShift;

}  // namespace

Interner::Interner() : top_(reinterpret_cast<std::uint64_t*>(region_.begin())) {}

void Interner::clear() {
  if (terms_.empty()) return;
  constexpr std::size_t kKeptBytes = 1 << 20;
  os::release(region_.begin() + kKeptBytes, reinterpret_cast<const char*>(top_));
  top_ = reinterpret_cast<std::uint64_t*>(region_.begin());
  terms_ = std::vector<Term>();
  index_ = {};
}

Term Interner::find_or_copy(std::span<const std::uint64_t> cell, std::uint64_t tag) {
  const std::uint64_t head = cell[0] & ~kCachedHash;
  std::uint64_t mixed = mix_hash(head, 0);
  for (const std::uint64_t word : cell.subspan(1)) mixed = mix_hash(mixed, word);
  const auto hash = static_cast<std::uint32_t>(mixed);
  const std::optional<std::uint32_t> known = index_.find(hash, [&](std::uint32_t number) {
    const std::uint64_t* other = terms_[number].cell();
    std::size_t same = (*other & ~kCachedHash) == head ? 1 : 0;
    while (same != 0 && same < cell.size() && other[same] == cell[same]) ++same;
    return same == cell.size();
  });
  if (known) return terms_[*known];
  if (!region_.holds(top_ + cell.size() + 2)) throw Stopped(StopReason::Memory);
  *top_ = index_.add(hash);
  const Term copy = terms_.emplace_back(Term::from_word(Term::at(top_ + 1).word() | tag));
  top_ = std::ranges::copy(cell, top_ + 1).out;
  *copy.cell() = head;
  return copy;
}

// The tree is fresh, and its elements are interned.
Term Interner::add_tree(Terms& terms, Term tree) {
  if (tree.layout() == Layout::Branch || is_long_string(tree)) {
    for (Term& part : std::span(tree.slots() + 2, 2)) part = add_tree(terms, part);
  }
  return find_or_copy({tree.cell(), tree.words()}, 0);
}

Term Interner::add(Terms& terms, Term term) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return add(terms, term); });
  if (term.words() == 1) return term;
  if (term.layout() == Layout::Bytes) return find_or_copy({term.cell(), term.words()}, 0);
  if (term.layout() == Layout::Spent) return intern(terms, terms.view(term));
  budget::poll();
  if (is_long_string(term)) return add_tree(terms, make_text(terms, SymbolId::String, bytes_of_text(term)));
  if (is_collection(term)) {
    if (is_formula(terms, term)) return intern(terms, formula_of(terms, diagram_of(terms, term)));
    std::vector<Term> elements;
    append_elements(terms, term.symbol(), term, elements);
    for (Term& element : elements) element = intern(terms, element);
    return add_tree(terms, make_collection(terms, term.symbol(), elements));
  }
  SmallVector<std::uint64_t, 12> cell(term.words());
  cell[0] = *term.cell();
  for (std::size_t i = 0; i < term.arity(); ++i) cell[i + 1] = intern(terms, term.arg(i)).word();
  if (term.is_commutative() && terms.compare(term.arg(0), term.arg(1)) > 0) std::swap(cell[1], cell[2]);
  return find_or_copy(as_span(cell), term.word() & Term::kSuspendedTag);
}

}  // namespace doppio

#include "term/collection.h"

#include "term/rope.h"

namespace doppio {
namespace {

using Elements = std::span<const Term>;

std::uint64_t grouped_to_the_right(std::size_t count) {
  return 0x5555555555555555U & ((std::uint64_t{1} << (2 * count - 2)) - 1);
}

// Makes the nodes of one symbol's trees. Inside a tree, a leaf may have a single element.
class Nodes {
 public:
  static constexpr std::size_t kCapacity = kLeafCapacity;
  static bool is_leaf(Term tree) { return tree.layout() == Layout::Leaf; }
  static std::size_t size(Term tree) { return length(tree); }

  Nodes(Terms& terms, SymbolId symbol)
      : terms_(terms), symbol_(symbol), flags_(terms.node_header(symbol) & header::kCommutative) {}

  // Parts of a well-sorted collection have its sort, if the symbol has only one.
  void take_parts_of(Term collection) {
    if (collection.stored_sort() == terms_.uniform_sort(symbol_)) known_sort_ = collection.stored_sort();
  }
  void expect_join(Term a, Term b) {
    const SortId sort = terms_.uniform_sort(symbol_);
    if (sort != SortId::Universal && terms_.has_sort(a, sort) && terms_.has_sort(b, sort)) known_sort_ = sort;
  }

  Term* begin_leaf(std::size_t count) {
    std::uint64_t* cell = terms_.heap().allocate(count + 2);
    cell[1] = Term::index(grouped_to_the_right(count)).word();
    return reinterpret_cast<Term*>(cell + 2);
  }

  Term end_leaf(Term* elements, std::size_t count) {
    SortId sort = known_sort_;
    if (sort == SortId::Universal) {
      sort = terms_.sort_of(elements[count - 1]);
      for (std::size_t i = count - 1; i-- > 0;) sort = terms_.joined_sort(symbol_, terms_.sort_of(elements[i]), sort);
    }
    auto* cell = reinterpret_cast<std::uint64_t*>(elements) - 2;
    *cell = header::make(Layout::Leaf, symbol_, sort, count + 1) | flags_;
    return Term::at(cell);
  }

  Term leaf(Elements first, Elements second = {}, Elements third = {}) {
    const std::size_t count = first.size() + second.size() + third.size();
    Term* elements = begin_leaf(count);
    std::ranges::copy(third, std::ranges::copy(second, std::ranges::copy(first, elements).out).out);
    return end_leaf(elements, count);
  }

  Term merge_leaves(Term left, Term right) { return leaf(leaf_elements(left), leaf_elements(right)); }
  Term cut_leaf(Term whole, std::size_t begin, std::size_t end) {
    return leaf(leaf_elements(whole).subspan(begin, end - begin));
  }

  Term make_branch(Term left, Term right, std::size_t height) {
    const std::size_t size = length(left) + length(right);
    if (size >> 52 != 0) throw Stopped(StopReason::Memory);
    const SortId sort = known_sort_ != SortId::Universal
                            ? known_sort_
                            : terms_.joined_sort(symbol_, left.stored_sort(), right.stored_sort());
    std::uint64_t* cell = terms_.heap().allocate(5);
    cell[0] = header::make(Layout::Branch, symbol_, sort, 4) | flags_;
    cell[1] = Term::index(size << 8 | height).word();
    cell[2] = first_element(left).word();
    cell[3] = left.word();
    cell[4] = right.word();
    return Term::at(cell);
  }

 protected:
  Terms& terms_;
  SymbolId symbol_;

 private:
  std::uint64_t flags_;
  SortId known_sort_ = SortId::Universal;
};

// Only sequences get loose ends, since a bag grows anywhere.
class Trees : public Rope<Nodes> {
 public:
  using Rope::Rope;

  // The tree has two or more elements.
  Term erase(Term tree, std::size_t index) {
    if (tree.layout() == Layout::Leaf)
      return leaf(leaf_elements(tree).first(index), leaf_elements(tree).subspan(index + 1));
    const Term left = left_part(tree);
    const Term right = right_part(tree);
    if (index < length(left)) return length(left) == 1 ? right : rejoin(erase(left, index), right);
    return length(right) == 1 ? left : rejoin(left, erase(right, index - length(left)));
  }

  Term insert(Term tree, Term element) {
    const auto before = [&](Term other) { return terms_.compare(other, element) < 0; };
    if (tree.layout() == Layout::Branch) {
      if (before(first_element(right_part(tree)))) return balance(left_part(tree), insert(right_part(tree), element));
      return balance(insert(left_part(tree), element), right_part(tree));
    }
    const std::size_t place = partition_point(tree, before);
    const Elements elements = leaf_elements(tree);
    const Term grown = leaf(elements.first(place), {&element, 1}, elements.subspan(place));
    return length(grown) <= kLeafCapacity ? grown : build(leaf_elements(grown));
  }

  Term build(Elements elements) {
    if (elements.size() <= kLeafCapacity) return leaf(elements);
    budget::poll();
    const std::size_t leaves = (elements.size() + kLeafCapacity - 1) / kLeafCapacity;
    const std::size_t middle = elements.size() * (leaves / 2) / leaves;
    return branch(build(elements.first(middle)), build(elements.subspan(middle)));
  }

  Term as_tree(Term term) { return is_collection_of(symbol_, term) ? term : leaf({&term, 1}); }
};

// The elements of a term that is not a branch. The span may point at `term`.
Elements flat_elements(SymbolId symbol, const Term& term) {
  return is_collection_of(symbol, term) ? leaf_elements(term) : Elements(&term, 1);
}

bool is_flat(SymbolId symbol, Term term) { return !is_collection_of(symbol, term) || term.layout() == Layout::Leaf; }

Term concatenate(Trees& trees, SymbolId symbol, Term a, Term b) {
  if (is_flat(symbol, a) && is_flat(symbol, b)) {
    const Elements left = flat_elements(symbol, a);
    const Elements right = flat_elements(symbol, b);
    if (left.size() + right.size() <= kLeafCapacity) {
      const Term joined = trees.leaf(left, right);
      const std::uint64_t first = left.size() == 1 ? 0 : leaf_grouping(a);
      const std::uint64_t second = right.size() == 1 ? 0 : leaf_grouping(b);
      joined.slots()[0] = Term::index(1 | first << 1 | second << (2 * left.size()));
      return joined;
    }
  }
  return trees.join(trees.as_tree(a), trees.as_tree(b));
}

// Both are single elements, or bags that have an order.
Term merge_in_order(Terms& terms, Trees& trees, SymbolId symbol, Term a, Term b) {
  const Elements left = flat_elements(symbol, a);
  const Elements right = flat_elements(symbol, b);
  const std::size_t count = left.size() + right.size();
  std::array<std::uint8_t, kMostOrdered> moved_to{};
  Term* elements = trees.begin_leaf(count);
  for (std::size_t i = 0, j = 0; i + j < count;) {
    const std::size_t place = i + j;
    const bool from_left = j == right.size() || (i < left.size() && terms.compare(left[i], right[j]) <= 0);
    moved_to[from_left ? i : left.size() + j] = static_cast<std::uint8_t>(place);
    elements[place] = from_left ? left[i++] : right[j++];
  }
  std::uint64_t order = kOrdered;
  for (std::size_t place = 0; place < count; ++place) {
    const std::size_t was = place < left.size()
                                ? (left.size() == 1 ? 0 : written_index(a, place))
                                : left.size() + (right.size() == 1 ? 0 : written_index(b, place - left.size()));
    order |= std::uint64_t{moved_to[was]} << 4 * place;
  }
  elements[-1] = Term::index(order);
  return trees.end_leaf(elements, count);
}

std::uint64_t order_without(Term bag, std::span<const std::size_t> indices) {
  std::uint64_t order = kOrdered;
  for (std::size_t place = 0, kept = 0; place < length(bag); ++place) {
    const std::size_t index = written_index(bag, place);
    const auto later = std::ranges::lower_bound(indices, index);
    if (later == indices.end() || *later != index)
      order |= (index - static_cast<std::size_t>(later - indices.begin())) << 4 * kept++;
  }
  return order;
}

Term merge(Terms& terms, Trees& trees, SymbolId symbol, Term a, Term b) {
  std::size_t larger = is_collection_of(symbol, a) ? length(a) : 1;
  std::size_t smaller = is_collection_of(symbol, b) ? length(b) : 1;
  if (larger + smaller <= kMostOrdered && (larger == 1 || has_written_order(a)) &&
      (smaller == 1 || has_written_order(b))) {
    return merge_in_order(terms, trees, symbol, a, b);
  }
  if (larger < smaller) {
    std::swap(a, b);
    std::swap(larger, smaller);
  }
  const auto less = [&](Term x, Term y) { return terms.compare(x, y) < 0; };
  if (smaller == 1) return trees.insert(a, b);
  if (larger + smaller <= kLeafCapacity && is_flat(symbol, a) && is_flat(symbol, b)) {
    Term* elements = trees.begin_leaf(larger + smaller);
    std::ranges::merge(leaf_elements(a), leaf_elements(b), elements, less);
    return trees.end_leaf(elements, larger + smaller);
  }
  if (smaller < larger / 32) {
    for (std::size_t i = 0; i < smaller; ++i) a = trees.insert(a, run_from(b, i)[0]);
    return a;
  }
  std::vector<Term> all;
  append_elements(terms, symbol, a, all);
  append_elements(terms, symbol, b, all);
  std::inplace_merge(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(larger), all.end(), less);
  return trees.build(all);
}

}  // namespace

Term join(Terms& terms, SymbolId symbol, Term a, Term b) {
  if (is_empty(terms, symbol, a)) return b == terms.nothing() ? a : b;
  if (is_empty(terms, symbol, b)) return a;
  Trees trees(terms, symbol);
  trees.expect_join(a, b);
  return terms.is_comm(symbol) ? merge(terms, trees, symbol, a, b) : concatenate(trees, symbol, a, b);
}

Term append(Terms& terms, SymbolId symbol, Term a, Term b) {
  Trees trees(terms, symbol);
  trees.expect_join(a, b);
  return trees.concatenate(trees.as_tree(a), trees.as_tree(b));
}

Term make_collection(Terms& terms, SymbolId symbol, std::span<const Term> elements) {
  if (elements.size() < 2) return elements.empty() ? empty_collection(terms, symbol) : elements[0];
  return Trees(terms, symbol).build(elements);
}

Term slice(Terms& terms, SymbolId symbol, Term term, std::size_t begin, std::size_t end) {
  if (end - begin < 2) return begin == end ? empty_collection(terms, symbol) : element_at(symbol, term, begin);
  Trees trees(terms, symbol);
  trees.take_parts_of(term);
  return term.is_commutative() ? trees.cut(term, begin, end) : trees.part(term, begin, end);
}

Term without(Terms& terms, SymbolId symbol, Term term, std::span<const std::size_t> indices) {
  if (indices.empty()) return term;
  const std::size_t remaining = is_collection_of(symbol, term) ? length(term) - indices.size() : 0;
  if (remaining == 0) return empty_collection(terms, symbol);
  if (remaining == 1) {
    std::size_t kept = 0;
    while (kept < indices.size() && indices[kept] == kept) ++kept;
    return run_from(term, kept)[0];
  }
  Trees trees(terms, symbol);
  trees.take_parts_of(term);
  if (term.layout() == Layout::Leaf) {
    const Elements elements = leaf_elements(term);
    Term* kept = trees.begin_leaf(remaining);
    for (std::size_t i = 0, dropped = 0; i < elements.size(); ++i) {
      if (dropped < indices.size() && indices[dropped] == i) {
        ++dropped;
      } else {
        kept[i - dropped] = elements[i];
      }
    }
    if (has_written_order(term)) kept[-1] = Term::index(order_without(term, indices));
    return trees.end_leaf(kept, remaining);
  }
  term = trees.tighten(term);
  for (std::size_t i = indices.size(); i-- > 0;) term = trees.erase(term, indices[i]);
  return term;
}

void append_elements(Terms& terms, SymbolId symbol, Term term, std::vector<Term>& elements) {
  if (!is_collection_of(symbol, term)) {
    if (count_elements(terms, symbol, term) == 1) elements.push_back(term);
  } else if (term.layout() == Layout::Leaf) {
    elements.insert(elements.end(), leaf_elements(term).begin(), leaf_elements(term).end());
  } else {
    budget::poll();
    append_elements(terms, symbol, left_part(term), elements);
    append_elements(terms, symbol, right_part(term), elements);
  }
}

}  // namespace doppio

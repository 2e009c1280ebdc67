// Long sequences as persistent AVL trees of short arrays (Boehm, Atkinson and Plass, 1995). Cutting and concatenating
// cost O(log n). The first and the last leaf may hang loose at the root, outside the balanced body, so that a run of
// small changes at the ends costs O(1) each.
//
// A branch has its length and its height in slot 0, and its parts in slots 2 and 3. Reading needs no more than that.
#pragma once

#include "term/collection.h"

namespace doppio {

// In place of a height: the left part is a loose leaf, or the right part is.
constexpr std::size_t kLooseHead = 0x7E;
constexpr std::size_t kLooseTail = 0x7F;
inline std::size_t height_of_branch(Term branch) { return branch.arg(0).as_index() & 0x7F; }

// The bit above the height is free for a reader to note that it has looked at all below the branch.
inline bool is_marked(Term branch) { return (branch.arg(0).as_index() & 0x80) != 0; }
inline void mark(Term branch) { branch.slots()[0] = Term::index(branch.arg(0).as_index() | 0x80); }

// The hash of a sequence is a polynomial in its elements, so it does not depend on how the sequence is cut up.
constexpr std::uint64_t kHashBase = 0x3779D;
constexpr std::uint64_t hash_of_both(std::uint64_t left, std::uint64_t right, std::size_t right_length) {
  for (std::uint64_t power = kHashBase; right_length != 0; right_length /= 2, power *= power)
    left *= right_length % 2 != 0 ? power : 1;
  return left + right;
}

// `Shape` makes the nodes. It has `kCapacity`, `is_leaf(tree)`, `size(tree)`, `merge_leaves(left, right)`,
// `cut_leaf(leaf, begin, end)` and `make_branch(left, right, height)`.
template <class Shape>
class Rope : public Shape {
 public:
  using Shape::is_leaf;
  using Shape::Shape;
  using Shape::size;

  // Either may have loose ends.
  Term join(Term left, Term right) {
    if (is_leaf(left) == is_leaf(right)) return concatenate(tighten(left), tighten(right));
    Ends ends = ends_of(is_leaf(left) ? right : left);
    if (is_leaf(right)) {
      if (ends.tail && !fit_together(ends.tail, right))
        ends.body = concatenate(ends.body, std::exchange(ends.tail, {}));
      ends.tail = ends.tail ? this->merge_leaves(ends.tail, right) : right;
    } else {
      if (ends.head && !fit_together(left, ends.head)) ends.body = concatenate(std::exchange(ends.head, {}), ends.body);
      ends.head = ends.head ? this->merge_leaves(left, ends.head) : left;
    }
    return assemble(ends);
  }

  // Not empty. It may have loose ends, if it is all but a little of the tree.
  Term part(Term tree, std::size_t begin, std::size_t end) {
    const std::size_t after = size(tree) - end;
    const bool trims = begin < Shape::kCapacity && after < Shape::kCapacity && end - begin > Shape::kCapacity;
    Ends ends = ends_of(tree);
    return trims && trim_front(ends, begin) && trim_back(ends, after) ? assemble(ends) : cut(tree, begin, end);
  }

  // The rest gives balanced trees, and but for these two takes only such.

  Term tighten(Term tree) {
    const Ends ends = ends_of(tree);
    const Term rest = ends.tail ? concatenate(ends.body, ends.tail) : ends.body;
    return ends.head ? concatenate(ends.head, rest) : rest;
  }

  Term cut(Term tree, std::size_t begin, std::size_t end) {
    if (end - begin == size(tree)) return tighten(tree);
    if (is_leaf(tree)) return this->cut_leaf(tree, begin, end);
    const std::size_t middle = size(left_part(tree));
    if (end <= middle) return cut(left_part(tree), begin, end);
    if (begin >= middle) return cut(right_part(tree), begin - middle, end - middle);
    return rejoin(cut(left_part(tree), begin, middle), cut(right_part(tree), 0, end - middle));
  }

  Term branch(Term left, Term right) {
    return this->make_branch(left, right, std::max(height(left), height(right)) + 1);
  }

  // The heights differ by at most two.
  Term balance(Term left, Term right) {
    if (height(left) > height(right) + 1) {
      const Term outer = left_part(left);
      const Term inner = right_part(left);
      if (height(outer) >= height(inner)) return branch(outer, branch(inner, right));
      return branch(branch(outer, left_part(inner)), branch(right_part(inner), right));
    }
    if (height(right) > height(left) + 1) {
      const Term inner = left_part(right);
      const Term outer = right_part(right);
      if (height(outer) >= height(inner)) return branch(branch(left, inner), outer);
      return branch(branch(left, left_part(inner)), branch(right_part(inner), outer));
    }
    return branch(left, right);
  }

  // A lone leaf is taken all the way down, where it may fit into its neighbour.
  Term concatenate(Term left, Term right) {
    const std::size_t on_left = height(left);
    const std::size_t on_right = height(right);
    if (on_left + on_right == 0 && fit_together(left, right)) return this->merge_leaves(left, right);
    if (on_left > on_right + static_cast<std::size_t>(on_right != 0))
      return balance(left_part(left), concatenate(right_part(left), right));
    if (on_right > on_left + static_cast<std::size_t>(on_left != 0))
      return balance(concatenate(left, left_part(right)), right_part(right));
    return branch(left, right);
  }

  // After one part has changed a little: it does not look for leaves to merge, unless both parts are leaves.
  Term rejoin(Term left, Term right) {
    const bool near = height(left) <= height(right) + 2 && height(right) <= height(left) + 2;
    return near && height(left) + height(right) > 0 ? balance(left, right) : concatenate(left, right);
  }

 private:
  struct Ends {
    Term head;  // Null if there is none, as may be the tail.
    Term body;
    Term tail;
  };

  static std::size_t height(Term tree) { return is_leaf(tree) ? 0 : height_of_branch(tree); }
  static bool fit_together(Term left, Term right) { return size(left) + size(right) <= Shape::kCapacity; }

  static Ends ends_of(Term tree) {
    Ends ends{{}, tree, {}};
    if (height(ends.body) == kLooseHead) ends = {left_part(ends.body), right_part(ends.body), {}};
    if (height(ends.body) == kLooseTail) ends = {ends.head, left_part(ends.body), right_part(ends.body)};
    return ends;
  }

  Term assemble(const Ends& ends) {
    const Term rest = ends.tail ? this->make_branch(ends.body, ends.tail, kLooseTail) : ends.body;
    return ends.head ? this->make_branch(ends.head, rest, kLooseHead) : rest;
  }

  // These two give false if the body is too short to give up a leaf.
  bool trim_front(Ends& ends, std::size_t count) {
    while (count > 0) {
      if (!ends.head) {
        if (is_leaf(ends.body)) return false;
        for (ends.head = ends.body; !is_leaf(ends.head);) ends.head = left_part(ends.head);
        ends.body = cut(ends.body, size(ends.head), size(ends.body));
      }
      const std::size_t whole = size(ends.head);
      ends.head = count < whole ? this->cut_leaf(ends.head, count, whole) : Term();
      count -= std::min(count, whole);
    }
    return true;
  }

  bool trim_back(Ends& ends, std::size_t count) {
    while (count > 0) {
      if (!ends.tail) {
        if (is_leaf(ends.body)) return false;
        for (ends.tail = ends.body; !is_leaf(ends.tail);) ends.tail = right_part(ends.tail);
        ends.body = cut(ends.body, 0, size(ends.body) - size(ends.tail));
      }
      const std::size_t whole = size(ends.tail);
      ends.tail = count < whole ? this->cut_leaf(ends.tail, 0, whole - count) : Term();
      count -= std::min(count, whole);
    }
    return true;
  }
};

}  // namespace doppio

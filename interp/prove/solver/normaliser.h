// Rewriting of terms with unknowns in them, under assumptions. Invariant: every step is right for all values of the
// unknowns that satisfy the assumptions. Where a step would be right for some only, the term stays, and its obstacle
// says what would have to be known. Each result comes with the assumptions that it rests on.
#pragma once

#include "prove/solver/specification.h"

namespace doppio::symbolic {

enum class Reason : std::uint32_t { None };

// Sets of numbered assumptions, with union in constant time.
class Reasons {
 public:
  Reason single(std::size_t assumption);
  Reason join(Reason a, Reason b);
  // In ascending order.
  [[nodiscard]] std::vector<std::size_t> members(Reason reason) const;

 private:
  struct Link {
    Reason left;  // None for a single assumption, whose number is `right`.
    std::uint32_t right;
  };
  std::vector<Link> links_{{Reason::None, 0}};
};

struct Value {
  Id term = Id::None;
  Reason reason = Reason::None;
};

class Normaliser {
 public:
  // `Concrete` works in one model: that in which all constructors are free and all arbitrary constants differ.
  enum class Mode { Symbolic, Concrete };

  Normaliser(Specification& specification, Mode mode) : specification_(specification), mode_(mode) {}

  // Throws `GiveUp` if rewriting does not seem to end; then `forget` has to come next.
  Value normalise(Id term);
  // The normal form; the term itself if it seems to have none.
  Id evaluate(Id term);

  // `left` is normal and does not occur in `right`.
  void assume(Id left, Value right);
  void retract(Id left);
  void retract_all();
  void forget() { memo_.clear(); }

  // The instance of the condition of an axiom. `P := T` in it adds to `bindings`.
  Value condition(Id formula, Replacements& bindings);

  struct Attempt {
    Id result = Id::None;
    Id obstacle = Id::None;
    Reason reason = Reason::None;
  };
  // One step at the top of `term`, whose arguments are normal.
  Attempt try_equations(Id term, std::span<Equation> equations);

  // Of a normal term: a condition, or a term whose constructor is needed. None if nothing would let it be rewritten.
  [[nodiscard]] Id obstacle(Id term) const;
  // Whether its head is a constructor, which an equation may yet remove.
  bool is_built(Id term) {
    return terms()[term].shape == Shape::Application && specification_.is_constructor(terms()[term].symbol);
  }
  // Of a normal term: whether all its instances have its head.
  bool is_rigid(Id term);
  // Whether it is rigid throughout.
  bool is_value(Id term);
  bool may_have_sort(Id term, SortId sort);
  // Whether `element` could stand for no element, or for several, of a collection built with `join`.
  bool is_open(SymbolId join, Id element);

  Specification& specification() { return specification_; }
  TermPool& terms() { return specification_.terms(); }
  [[nodiscard]] bool is_concrete() const { return mode_ == Mode::Concrete; }

  Reasons reasons;
  // If set, gets the equalities that were decided because constructors are free, which CafeOBJ leaves as they are.
  Replacements* free_steps = nullptr;

 private:
  struct Entry {
    Value value;
    Id obstacle = Id::None;
    bool is_value = false;  // Once that has been asked.
  };

  Entry rewrite(Id term);
  Value connective(Id term);
  Value junction(Id term);
  Attempt step(Id term);
  Attempt try_equation(Id term, const Equation& equation, FunctionRef<bool(bool)> is_allowed);
  Attempt compare(Id equality);
  Id compare_constructors(Id a, Id b);
  Id compare_collections(SymbolId join, Id a, Id b);
  bool is_free(Id term);
  bool is_below_constructors(Id part, Id whole);
  Id compute(Id term);

  Specification& specification_;
  Mode mode_;
  HashMap<Id, Value> assumed_;
  HashMap<Id, Entry> memo_;
  unsigned depth_ = 0;
  std::uint64_t work_limit_ = 0;
};

}  // namespace doppio::symbolic

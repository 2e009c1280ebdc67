// The ways in which the values of a sort are built, as terms over new variables.
// Invariant: every value of a sort that is not open is, modulo A, C and identity, an instance of one of its cases.
#pragma once

#include "module/module.h"

namespace doppio {

class Generators {
 public:
  explicit Generators(const Module& module) : module_(module) {}

  [[nodiscard]] const Module& module() const { return module_; }
  // Marked `constr`; where a sort has no such operator, declared with the sort and defined by no equation.
  [[nodiscard]] bool is_constructor(const Operator* op) const;
  // A constant that is no value of its own, and so stands for any value of its sort.
  [[nodiscard]] bool is_arbitrary(const Expr& expr) const;
  // Whether it may hold values that no case describes: a loose sort without constructors, or a built-in one.
  [[nodiscard]] bool is_open(SortId sort) const;
  [[nodiscard]] bool is_finite(SortId sort) const;
  // The associative constructor that builds values of the sort, if there is exactly one.
  [[nodiscard]] const Operator* collection_of(SortId sort) const;

  enum class End { Front, Back };
  // A collection is empty, or an element at `end` and a rest. Of the open sorts only `Nat` and `Int` have cases.
  Exprs cases(SortId sort, End end = End::Front);
  // Its name is not one that a file can hold.
  Expr new_variable(const Sort* sort);

 private:
  [[nodiscard]] bool is_loose(const Sort* sort) const;
  [[nodiscard]] const std::vector<const Operator*>& own_constructors(SortId sort) const;
  [[nodiscard]] std::vector<SortId> largest_subsorts(SortId sort) const;
  [[nodiscard]] bool is_finite(SortId sort, std::vector<SortId>& path) const;
  void add_elements(SortId sort, const Operator* collection, std::vector<SortId>& seen, Exprs& elements);

  const Module& module_;
  mutable HashMap<SortId, std::unique_ptr<std::vector<const Operator*>>> constructors_;
  std::size_t variables_ = 0;
};

}  // namespace doppio

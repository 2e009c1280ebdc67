// The reading of a module, for searches that work on plain terms: the cases of a sort as terms over new variables.
// It also follows the custom of proof scores, which split a loose sort on its marked constructors and `Nat` on zero.
// So its cases are advice. A proof takes its own from `logic::Values`.
#pragma once

#include "module/module.h"

namespace doppio {

namespace logic {
class Reading;
class Vocabulary;
}  // namespace logic

// Copies share the reading, and never make the same variable.
class Generators {
 public:
  // For a proof score. The module is read when first needed, and again if it has changed since.
  explicit Generators(ModulePtr module);
  // For a verdict: each constructor of `reading`, which has to outlive it, is one here too.
  explicit Generators(const logic::Reading& reading);
  // With the same reading, for a layer on the module. What the layer declares is a constructor only if it is marked.
  [[nodiscard]] Generators on(ModulePtr layer) const;

  [[nodiscard]] const Module& module() const { return *module_; }
  [[nodiscard]] const ModulePtr& shared_module() const { return module_; }
  // Null if the module lacks BOOL. Then no sort has cases.
  [[nodiscard]] const logic::Reading* reading() const;

  [[nodiscard]] bool is_constructor(const Operator* op) const;
  // A constant that is declared away from its sort and is no value of its own, and so stands for any value.
  [[nodiscard]] bool is_arbitrary(const Expr& expr) const;
  // Whether no list of cases is meant to describe it: a loose sort without constructors, or a built-in one.
  [[nodiscard]] bool is_open(SortId sort) const;
  [[nodiscard]] bool is_finite(SortId sort) const;
  // Whether an equation of a constructor rewrites every instance of the term, so that none is a value.
  [[nodiscard]] bool is_never_normal(const Expr& term) const;

  enum class End { Front, Back };
  // A collection is empty, or an element at `end` and a rest. Of the open sorts only `Nat` and `Int` have cases.
  Exprs cases(SortId sort, End end = End::Front);
  // Its name is not one that a file can hold.
  Expr new_variable(const Sort* sort);

 private:
  struct Source;
  [[nodiscard]] const logic::Vocabulary& vocabulary() const;
  [[nodiscard]] bool is_initial_state(const Operator* op) const;
  [[nodiscard]] bool is_name_in_score(const Operator* op) const;
  [[nodiscard]] Exprs forms(SortId sort) const;
  [[nodiscard]] bool is_finite(SortId sort, std::vector<SortId>& path) const;

  std::shared_ptr<Source> source_;
  ModulePtr module_;
};

// For the many blocks of a proof score: those that are layers on one module share its reading.
class SharedGenerators {
 public:
  Generators of(const ModulePtr& module);

 private:
  HashMap<const Module*, std::shared_ptr<Generators>> known_;  // Each keeps its module alive.
};

}  // namespace doppio

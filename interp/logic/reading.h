// The one reading of a module: its values, definitions, axioms and side conditions. The module must not change while
// it is being read. Nothing here changes either: what is worked out on demand is only kept.
#pragma once

#include "logic/cone.h"
#include "logic/laws.h"

namespace doppio::logic {

class Reading {
 public:
  // Throws an `Error` if the module lacks BOOL. See `coarse_sorts` for the `plain` equations.
  Reading(ModulePtr module, Calculator calculator, std::span<const Axiom* const> plain = {});
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  [[nodiscard]] const ModulePtr& module() const { return module_; }
  // Puts the module's layers in force again, after work on another module that shares its theory.
  void activate() const;

  [[nodiscard]] TermPool& terms() const { return terms_; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] const Equations& equations() const { return equations_; }
  [[nodiscard]] const Overlaps& overlaps() const { return overlaps_; }
  [[nodiscard]] const Recursions& recursions() const { return recursions_; }
  [[nodiscard]] const Conditions& conditions() const { return conditions_; }

  [[nodiscard]] Id evaluate(Id term) const { return evaluate_builtin(values_, calculator_, term); }
  [[nodiscard]] Cone cone(std::span<const Root> roots, std::span<const Id> more, Range range,
                          FunctionRef<bool(ConditionId)> is_shown) const {
    return find_cone(equations_, overlaps_, conditions_, roots, more, range, is_shown);
  }

 private:
  ModulePtr module_;
  Calculator calculator_;
  mutable TermPool terms_;
  Vocabulary vocabulary_;
  Values values_;
  Equations equations_;
  Overlaps overlaps_;
  Recursions recursions_;
  Conditions conditions_;
};

}  // namespace doppio::logic

// Writes terms with constants in place of their variables, as a proof score has them.
#pragma once

#include <deque>

#include "prove/cover/state_cover.h"

namespace doppio {

// Invariant: a name that it makes means nothing else in the module.
class Naming {
 public:
  // `given` are patterns that the user wrote, whose constants are used again where they mean the same.
  explicit Naming(const Module& module, std::span<const StatePattern> given = {}) : module_(module), given_(given) {}

  // A variable or a backquoted constant gets the same constant at each call. The result is good for printing only.
  Expr named(const Expr& term);
  // The pattern, and a comment on what must differ in it. Its variables are unrelated to those of other calls.
  std::string pattern_text(const ValuePattern& pattern, std::string remark = {});
  // One line `op c : -> S .` for each constant that was made.
  [[nodiscard]] std::string declarations(std::string_view indent = {}) const;

 private:
  Expr new_constant(const Expr& variable);
  [[nodiscard]] bool were_given_distinct(const Expr& a, const Expr& b) const;

  const Module& module_;
  std::span<const StatePattern> given_;
  std::deque<Operator> made_;
  Substitution names_;
};

// "rule `ty`", or "the rule at file:line:column".
std::string rule_title(const Axiom& rule);

}  // namespace doppio

// What the values of a sort are made of, in the module of a proof, and whether some patterns reach them all.
#pragma once

#include "prove/citp/evaluator.h"

namespace doppio::citp {

using Operators = std::vector<const Operator*>;

struct Coverage {
  enum class Kind { Complete, Incomplete, Unknown };
  Kind kind = Kind::Unknown;
  Caveats caveats{};  // If complete: what that takes on trust.
  Expr missing{};     // If incomplete: a pattern with values that are not covered.
};

class Constructors {
 public:
  Constructors(const Tools& tools, ModulePtr module) : tools_(tools), module_(std::move(module)) {}
  Constructors(const Tools& tools, const Goal& goal) : Constructors(tools, goal.context()) {}

  // Those marked `constr`, in the order of `:order`, then by their number of arguments, then by name.
  [[nodiscard]] Operators marked(const Sort* sort) const;
  // Whether `op` is marked, or else is declared with its tight sort and has no equations.
  [[nodiscard]] bool generates(const Operator& op) const;
  // Why there may be values of the sort that no marked constructor makes.
  [[nodiscard]] Caveats judge_marked(const Sort* sort) const;
  // The variables of a pattern stand for any value of their sorts.
  [[nodiscard]] Coverage cover(const Sort* sort, const Exprs& patterns) const;
  [[nodiscard]] Axioms equations(const Operator& op) const;
  // Whether some equation applies to each application of `op` to values.
  [[nodiscard]] bool is_defined(const Operator& op) const;

 private:
  [[nodiscard]] bool leq(const Sort* lower, const Sort* upper) const;
  [[nodiscard]] Operators generators(const Sort* sort) const;
  // The generators that are not marked although others of the sort are.
  [[nodiscard]] Operators forgotten(const Sort* sort) const;
  [[nodiscard]] bool may_add_values(const Operator& op, const Sort* sort) const;
  [[nodiscard]] Caveats judge_definitions(const Sort* sort) const;

  const Tools& tools_;
  ModulePtr module_;
};

}  // namespace doppio::citp

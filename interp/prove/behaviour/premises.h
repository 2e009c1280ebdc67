// The equalities between terms with unknowns that an argument about behaviour takes from the engine. The engine is not
// believed on those, so each has to be a theorem, and the argument's own theorem rests on them all.
#pragma once

#include <deque>

#include "solve/solver.h"

namespace doppio {

struct Equality {
  Expr left;
  Expr right;
};
using Equalities = std::vector<Equality>;

class Premises {
 public:
  Premises(const ModulePtr& module, Engine& engine) : solver_(module, engine) {}

  // Whether the sides are equal for all values of their variables. The argument does not come to rest on it.
  bool holds(const Equality& equality) { return ask(equality, {}).proved(); }
  // The same, wherever the hypotheses hold, and the argument rests on it.
  const Answer& rely_on(const Equality& equality, const std::vector<Hypothesis>& hypotheses = {});
  // That they are equal for all values of `bound`.
  Hypothesis suppose(const Equality& equality, Exprs bound);

  // For a checker that has accepted its argument from the premises so far. `roots` are the terms that it is about.
  Answer conclude(const Exprs& roots);

 private:
  const Answer& ask(const Equality& equality, const std::vector<Hypothesis>& hypotheses);

  Solver solver_;
  HashMap<std::pair<Expr, Expr>, const Answer*> known_;  // Without hypotheses.
  std::deque<Answer> answers_;
  std::vector<TheoremPtr> theorems_;
  Exprs roots_;
  bool has_gap_ = false;
};

}  // namespace doppio

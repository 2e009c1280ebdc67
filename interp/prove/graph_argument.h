// The part of a graph argument that is about data. Diagrams, deductive model checking and sequents put their questions
// here, and end here.
// Invariant: whatever it has answered with yes, and each term that it has simplified, is behind the theorem that
// `conclude` gives.
#pragma once

#include "kernel/kernel.h"
#include "prove/temporal/logic.h"
#include "solve/solver.h"

namespace doppio {

struct Conclusion {
  TheoremPtr theorem{};
  Reasons reasons{};  // Why there is none.
};

class GraphArgument {
 public:
  GraphArgument(const ModulePtr& module, Engine& engine) : logic_(*module), solver_(module, engine) {}

  const logic::Reading& reading() { return solver_.reading(); }
  // For advice on which no verdict depends.
  Solver& adviser() { return solver_; }

  Answer ask(const Question& question, Effort effort);
  // A term that is equal to `term` for all values of the variables. The kernel has checked that.
  Expr simplify(const Expr& term);
  void assume(const TheoremPtr& theorem);
  [[nodiscard]] const std::vector<TheoremPtr>& premises() const { return premises_; }

  // For a checker that has accepted its graph. `roots` are the terms that runs evaluate.
  Conclusion conclude(kernel::Statement statement, std::vector<logic::Root> roots);

 private:
  [[nodiscard]] Question unevaluated(Question question) const;

  temporal::Logic logic_;
  Solver solver_;
  std::vector<TheoremPtr> premises_;
  HashMap<Expr, Expr> simplified_;
  std::vector<kernel::Draft> equalities_;  // That a term equals its simplification.
};

// A root for a term whose operators a statement depends on, but whose calls need not be shown to be defined.
inline logic::Root unevaluated_root(const Expr& term) { return {term, {}, {logic::Id::False}}; }

}  // namespace doppio

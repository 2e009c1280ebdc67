// The one case solver: is this Boolean term true, for all values of its variables, under these assumptions?
//
// `_=_` and `_==_` both mean equality, a condition that is not decided is split on, and an equation does not fire
// while one before it may still give another result. An answer is `Proved` only with a theorem of the kernel's.
#pragma once

#include "rewrite/engine.h"
#include "solve/answer.h"
#include "solve/effort.h"

namespace doppio {

namespace solve {
struct Bench;
class Prover;
}  // namespace solve

using Question = kernel::Implication;

// For many questions on one module, which must not change meanwhile. Only `Stopped` is thrown.
class Solver {
 public:
  Solver(const ModulePtr& module, Engine& engine, kernel::Hypotheses hypotheses = kernel::Hypotheses::NeedModel);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  Answer ask(const Question& question, Effort effort = {});
  // Only looks for a counter-model.
  Answer refute(const Question& question);
  // The normal form by the steps that are right for all values of the variables. It is advice: nothing checks it.
  Expr simplify(const Expr& term);
  // The provisos of all the theorems so far.
  [[nodiscard]] const std::vector<SideCondition>& provisos() const { return provisos_; }

  // These put the module's layers in force again, after work on another module that shares its theory.
  const logic::Reading& reading();
  solve::Bench& bench();
  solve::Prover& prover();

 private:
  class Work;
  std::unique_ptr<Work> work_;
  std::vector<SideCondition> provisos_;
};

}  // namespace doppio

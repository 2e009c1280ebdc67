// The one case solver: is this Boolean term true, for all values of its variables, under these assumptions?
//
// `_=_` and `_==_` both mean equality, a condition that is not decided is split on, and an equation does not fire
// while one before it may still apply. Ground equations of `open` blocks are assumptions like any other, so a case
// in which they contradict each other is closed. Answers are plain data; the unknowns in them are variables.
#pragma once

#include <memory>

#include "rewrite/engine.h"

namespace doppio {

// True for all values of `bound`. Its other variables are those of the question.
struct Hypothesis {
  std::string name;
  Expr formula;
  Exprs bound;
  bool is_proved = false;  // It follows from the module, so a counter-model need not be checked against it.
};

struct Question {
  Expr goal;
  Exprs assumptions{};
  std::vector<Hypothesis> hypotheses{};
};

// `left = right`. The right side is `true` or `false` for an atom.
struct Assumption {
  Expr left;
  Expr right;
};
using Case = std::vector<Assumption>;

// The assumptions of the branches cover all values, for some values of the variables that they introduce.
struct CaseTree {
  Assumption assumption{};  // What this branch adds; null at the root.
  std::vector<CaseTree> branches{};
  // At a leaf: the assumptions and instances of hypotheses from which the goal follows in this case.
  Exprs premises{};
  bool by_arithmetic = false;

  [[nodiscard]] std::size_t leaf_count() const;
};

struct ProvedStep {
  std::string title;
  Expr goal;
  CaseTree cases;
};

// Found and proved on the way, by induction on `variable`. It may rest on the lemmas before it.
struct InductiveLemma {
  Expr formula;
  Expr variable;
  std::vector<ProvedStep> steps;
};

struct Answer {
  enum class Status { Proved, Refuted, Unknown };
  Status status = Status::Unknown;
  CaseTree cases{};                      // If proved.
  std::vector<InductiveLemma> lemmas{};  // If proved.
  std::vector<std::string> used{};       // If proved: the names of the hypotheses that it needed.
  // If refuted: values for the variables, and for the terms that no equation defines. An element of a loose sort is
  // a variable, and different ones stand for different elements.
  Case counter_model{};
  std::vector<Case> open_cases{};    // If not proved.
  std::vector<std::string> notes{};  // If unknown: the limits that were reached, or that Z3 is missing.

  [[nodiscard]] bool proved() const { return status == Status::Proved; }
};

struct Effort {
  std::size_t cases = 20000;
  bool induction = true;
  bool counter_model = true;
};

namespace symbolic {
class Specification;
}

// For many questions on one module, which must not change meanwhile. Only `Stopped` is thrown.
class Solver {
 public:
  Solver(ModulePtr module, Engine& engine);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  Answer ask(const Question& question, Effort effort = {});
  // The normal form by the steps that are right for all values of the variables.
  Expr simplify(const Expr& term);
  // Why the module has no model, if its ground equations show that; otherwise empty. Everything follows from such.
  std::string contradiction();
  // What the answers so far take on trust.
  [[nodiscard]] std::vector<std::string> trusted() const;

  symbolic::Specification& specification() { return *specification_; }

 private:
  std::unique_ptr<symbolic::Specification> specification_;
};

}  // namespace doppio

// A proof score read as goals, each with the cases in which it was shown.
//
// `red L implies H implies G` in a block is a case of the goal G. The block's ground equations say which case, and
// the premises and the other equations are lemmas or induction hypotheses. Cases belong to one goal if their G differ
// only in the names of fresh constants, which are therefore numbered anew.
#pragma once

#include <deque>

#include "prove/audit/passage.h"
#include "prove/audit/score_report.h"
#include "prove/audit/stage.h"

namespace doppio::audit {

// `left = right`, or its negation. For a Boolean atom, `right` is `true`.
struct Literal {
  Expr left;
  Expr right;
  bool holds = true;
  const Axiom* source = nullptr;  // Null if `==` presumed it.

  [[nodiscard]] Expr formula(const Stage& stage) const;
  [[nodiscard]] bool has_atom_of(const Literal& other) const {
    return (left == other.left && right == other.right) || (left == other.right && right == other.left);
  }
};

// What a case relies on, and does not split on.
struct Reliance {
  Expr formula;
  const Axiom* source = nullptr;  // Null for a premise.
};

struct GoalCase {
  const Passage* passage = nullptr;
  const Stage* home = nullptr;  // The stage of its own block.
  std::vector<Literal> literals{};
  std::vector<Reliance> reliances{};
  Exprs definitions{};   // The equations of the functions that its block declares.
  Substitution names{};  // For each numbered constant, the one that was written.
};

struct Goal {
  Stage* stage = nullptr;
  Expr formula;
  std::vector<GoalCase> cases{};

  // The audit of inductions and lemmas fills in the rest.
  Exprs conditions{};  // Premises that are part of what is claimed.
  Exprs smaller{};     // In an induction step: the constants of which the hypotheses may speak.
  bool in_induction = false;
  bool is_invariant_step = false;  // Its hypotheses are premises, so every equation of its blocks is a case.

  [[nodiscard]] SourcePlace place() const;
  // Its formula with variables for the arbitrary constants, in the operators of `other`; null if one is missing there.
  [[nodiscard]] Expr pattern_on(Stage& other) const { return other.adopt(stage->generalised(formula)); }
  [[nodiscard]] bool is_obligation() const;
  // A term of the goal or of one of its cases, with the names that this case gave its constants.
  [[nodiscard]] std::string text(const Expr& term, const GoalCase& named_by) const;
};

// A fresh constant that the goal does not mention; the first equation that has it on the right says that it exists.
bool is_local(const Expr& constant);

// In the order of their first cases. `stages` keeps what the goals refer to.
std::vector<Goal> read_goals(std::span<const Passage> passages, Engine& engine, std::deque<Stage>& stages);

}  // namespace doppio::audit

// The tree of a CITP proof.
// Invariant: a goal holds if all its children do, but for what its caveats say. Its module is a layer over its
// parent's, with the constants and assumptions that the goal adds.
#pragma once

#include "module/module.h"

namespace doppio::citp {

// A side condition of a step that was not shown to hold.
struct Caveat {
  enum class Kind {
    Trusted,  // It was neither shown nor refuted.
    Doubt,    // A reduction took something for false without knowing.
    Fault,    // It is false.
  };
  Kind kind;
  std::string text;
  friend bool operator==(const Caveat&, const Caveat&) = default;
};
using Caveats = std::vector<Caveat>;
using Axioms = std::vector<Axiom>;

void append(Caveats& caveats, const Caveats& more);
inline bool has_kind(const Caveats& caveats, Caveat::Kind kind) {
  return std::ranges::find(caveats, kind, &Caveat::kind) != caveats.end();
}

struct Goal;

// What a tactic makes of a goal. With no subgoals, it did not apply.
struct Step {
  std::vector<std::unique_ptr<Goal>> subgoals;
  Caveats caveats;

  Goal& add(Goal& parent, Axioms sentences);
};

struct Goal {
  std::string name = "root";
  std::string tactic;  // The one that made it.
  Goal* parent = nullptr;
  ModulePtr module;
  Exprs induction_variables;
  Exprs constants;     // Its own.
  Axioms assumptions;  // Its own, the oldest first.
  Axioms sentences;    // Still to be proved.
  Axioms discharged;
  Caveats caveats;  // Of what was done to the goal in place.
  Step step;

  [[nodiscard]] bool is_proved() const;
  // From the root down to this goal.
  [[nodiscard]] std::vector<const Goal*> path() const;
  [[nodiscard]] Axioms all_assumptions() const;
  // The module in which the proof began.
  [[nodiscard]] const ModulePtr& context() const { return path().front()->module->base(); }
  // Whether `op` occurs in one of its sentences; in one of its axioms, assumptions or identity elements.
  [[nodiscard]] bool states(const Operator& op) const;
  [[nodiscard]] bool constrains(const Operator& op) const;
  // This goal and all below it, each before its subgoals.
  [[nodiscard]] std::vector<Goal*> subtree();

  // A new constant called `wanted`, with primes added if that name is taken.
  Expr introduce(std::string wanted, const Sort* sort);
  void assume(Axiom axiom);
};

// What cannot be a rewrite rule is kept, but does not rewrite.
Axiom as_rule(const Module& module, Axiom axiom);
// Without `:nonexec`.
Axiom executable(Axiom axiom);
Axiom equation(Expr lhs, Expr rhs, std::string_view label);
Axiom with_label(Axiom axiom, std::string_view label);
Axiom instance_of(const Axiom& axiom, const Substitution& substitution);
// Whether `op`, or a namesake, occurs in the term.
bool mentions(const Expr& term, const Operator& op);
bool has_sort(const Module& module, const Expr& term, const Sort* sort);
// In backquotes and without labels, for a message.
std::string quoted(const Module& module, Axiom axiom);

}  // namespace doppio::citp

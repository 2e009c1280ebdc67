// The tree of a CITP proof.
// Invariant: the module of a goal is a layer over its parent's, with the constants and assumptions that the goal adds.
// Beside what the user sees, the tree records why each step should be right. That is advice for `certify`.
#pragma once

#include "kernel/theorem.h"

namespace doppio::citp {

// A step that the kernel was not convinced of.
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

// What some reductions rest on.
struct Trace {
  std::vector<std::string> doubts;  // What they took for false without knowing.
  bool is_on_pattern = false;  // They searched one step from a state pattern, which is right if the patterns cover.
  std::vector<const Axiom*> fired;

  void add(const Trace& more);
};

// What a trace that is on a pattern takes on trust.
Caveat cover_caveat();

// Something that a goal assumes because it is meant to follow from the rest.
struct Lemma {
  Axiom axiom;
  const Axiom* general = nullptr;  // The axiom of the goal of which it is the instance for `values`, if it names one.
  Substitution values{};
  bool defines = false;          // It may be meant to give a new operator its value, and not to hold of any.
  kernel::TheoremPtr theorem{};  // Of an earlier proof,
  Caveats caveats{};             // or why that has none.
  bool is_by_hand = true;        // As `Certification` says of that proof.
};

// Where a sentence comes from: which of the parent's it is, and for which of the base cases of an induction.
struct Origin {
  std::size_t sentence;
  std::size_t variant = 0;
  friend bool operator==(const Origin&, const Origin&) = default;
};

struct Goal;

// The values that the subjects of a step have in one case. The constants of the subgoal stand for any values.
struct Pattern {
  const Goal* subgoal;
  Exprs values;
  std::size_t variant = 0;
  Exprs hypotheses{};  // The values at which a scheme of induction assumes the sentences.
};

// What a tactic makes of a goal. With no subgoals, it did not apply.
struct Step {
  enum class Kind {
    Cases,    // The premises of the subgoals that have a sentence cover.
    Premise,  // The sentence is trivial where the premise fails.
    Induction,
  };
  Kind kind = Kind::Cases;
  std::vector<std::unique_ptr<Goal>> subgoals;
  Trace trace;
  Exprs subjects;  // The variables of an induction, or the term that each case of a split gives a value.
  std::vector<Pattern> patterns;
  Exprs names;  // Constants that only the cases speak of, and so may stand for any values.

  // A subgoal with no sentences yet.
  Goal& add(Goal& parent);
  // One with a sentence for each of the parent's.
  Goal& add(Goal& parent, const Axioms& sentences);
};

struct Goal {
  std::string name = "root";
  std::string tactic;  // The one that made it.
  Goal* parent = nullptr;
  int turn = 0;  // Open goals are taken in this order, and then in that of the tree.
  ModulePtr module;
  Exprs induction_variables;
  Exprs constants;     // Its own.
  Axioms assumptions;  // Its own, the oldest first.
  Axioms sentences;    // Still to be proved.
  Axioms discharged;
  Step step;

  std::vector<Origin> given;    // Of the sentences that it began with.
  std::vector<Origin> origins;  // Of `sentences`.
  Substitution fixed;           // The constants that stand for variables of the parent.
  Axioms premises;              // What makes it a case of the parent.
  std::vector<Lemma> lemmas;
  Trace trace;             // Of what was done to the goal in place.
  bool is_solved = false;  // SOLVE discharged a sentence.

  void add_sentence(Axiom sentence, Origin origin);
  void discharge(std::size_t index);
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

inline bool is_plain_equation(const Axiom& axiom) { return !axiom.is_transition() && axiom.variables().empty(); }
// What cannot be a rewrite rule is kept, but does not rewrite.
Axiom as_rule(const Module& module, Axiom axiom);
// Without `:nonexec`.
Axiom executable(Axiom axiom);
Axiom equation(Expr lhs, Expr rhs, std::string_view label);
Axiom with_label(Axiom axiom, std::string_view label);
Axiom instance_of(const Axiom& axiom, const Substitution& substitution);
// Whether nothing in the goal speaks of `op`, and it is declared as an arbitrary value or function may be.
bool is_new_name(const Goal& goal, const Operator& op);
// Whether `op`, or a namesake, occurs in the term.
bool mentions(const Expr& term, const Operator& op);
bool has_sort(const Module& module, const Expr& term, const Sort* sort);
// In backquotes and without labels, for a message.
std::string quoted(const Module& module, Axiom axiom);

}  // namespace doppio::citp

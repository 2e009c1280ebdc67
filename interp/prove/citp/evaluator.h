// Reduction in a goal, as CafeOBJ does it. It is not believed: `trace` says where it may have gone wrong.
#pragma once

#include "prove/citp/goal.h"
#include "rewrite/engine.h"
#include "solve/solver.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::citp {

// What `:set`, `:spoiler` and `:order` change.
struct Flags {
  bool spoiler = false;  // A tactic tries to discharge the goals that it makes.
  bool normalise_instances = true;
  bool normalise_left_sides = true;
  std::vector<Name> constructor_order;
  bool is_cimpa = false;  // The script decides this one: see `cimpa.h`.
};

// What tactics work with.
struct Tools {
  Engine& engine;
  DiagnosticSink& sink;
  std::string (*describe_doubt)(const Printer&, const Doubt&);
  std::string (*describe_case)(const Module&, const Case&);
  std::uint64_t rewrite_limit;
  Flags flags;
};

class Evaluator {
 public:
  Evaluator(const Tools& tools, const Goal& goal) : tools_(tools), goal_(goal), module_(goal.module) {}

  Expr normal(const Expr& term, bool with_transitions = false);
  Axiom normal(const Axiom& sentence);
  // For a sentence in normal form: whether its condition is `true` and its sides meet.
  bool holds(const Axiom& sentence);
  // The assumption that equates `true` and `false`, under a condition that holds.
  std::optional<Axiom> contradiction(const Axioms& assumptions);
  // Whether the assumed comparisons of numbers put some term below itself.
  bool has_order_cycle(const Axioms& assumptions);
  // A ground condition as equations, one for each part between `/\`.
  Axioms assumptions_of(const Expr& condition, std::string_view label);

  Trace trace;

 private:
  // Whether its searches take one step, and each whose failure matters is for any successor of a state that fits the
  // left side of a rule, with no condition undecided.
  [[nodiscard]] bool searches_from_pattern(const Expr& term) const;
  // Whether two terms that `==` took to differ are known to, as by an assumption.
  [[nodiscard]] bool is_dispelled(const Doubt& doubt) const;

  const Tools& tools_;
  const Goal& goal_;
  ModulePtr module_;
};

inline bool is_true(const Expr& term) { return has_builtin_head(term, Builtin::True); }
inline bool is_false(const Expr& term) { return has_builtin_head(term, Builtin::False); }
// Whether `:=` occurs in the term.
bool has_match(const Expr& term);
// An application of one of BOOL's operators. Throws if the module does not have it.
Expr logical(const Module& module, Builtin builtin, Exprs args = {});
// An equation as a Boolean term. `equality` says that its sides are equal; by default, with `_=_`.
Expr formula_of(const Module& module, const Axiom& axiom, Expr equality = {});

}  // namespace doppio::citp

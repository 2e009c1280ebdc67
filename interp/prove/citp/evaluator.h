// Reduction in a goal. Invariant: whatever a reduction took for false without knowing, or on trust, is in `doubts`.
#pragma once

#include "prove/citp/goal.h"
#include "prove/solver.h"
#include "rewrite/engine.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::citp {

// What `:set`, `:spoiler` and `:order` change.
struct Flags {
  bool spoiler = false;  // A tactic tries to discharge the goals that it makes.
  bool normalise_instances = true;
  bool normalise_left_sides = true;
  std::vector<Name> constructor_order;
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

struct FiredEquations final : Observer {
  void on_rewrite(const Axiom& axiom) override {
    if (seen.insert(&axiom).second) fired.push_back(&axiom);
  }
  HashSet<const Axiom*> seen;
  std::vector<const Axiom*> fired;
};

class Evaluator {
 public:
  // What the layers of `module` add to `context` are assumptions.
  Evaluator(const Tools& tools, ModulePtr module, ModulePtr context)
      : tools_(tools), module_(std::move(module)), context_(std::move(context)) {}
  Evaluator(const Tools& tools, const Goal& goal) : Evaluator(tools, goal.module, goal.context()) {}

  Expr normal(const Expr& term, bool with_transitions = false);
  Axiom normal(const Axiom& sentence);
  // Whether the formula reduces to `true` with no doubt. It adds nothing to `doubts`.
  [[nodiscard]] bool surely(const Expr& formula) const;
  // For a sentence in normal form: whether its condition is `true` and its sides meet.
  bool holds(const Axiom& sentence);
  // The assumption that equates `true` and `false`, under a condition that holds.
  std::optional<Axiom> contradiction(const Axioms& assumptions);
  // Whether the assumed comparisons of numbers put some term below itself.
  bool has_order_cycle(const Axioms& assumptions);
  // A ground condition as equations, one for each part between `/\`.
  Axioms assumptions_of(const Expr& condition, std::string_view label);
  // Whether an axiom of the module may be a catch-all, and so be false when it is taken alone.
  [[nodiscard]] bool is_suspect(const Axiom& axiom) const;

  Caveats doubts;

 private:
  // Whether two terms that `==` took to differ are known to, as by an assumption.
  [[nodiscard]] bool is_dispelled(const Doubt& doubt) const;
  // A catch-all among the equations that fired has to be confirmed by the solver, which waits for those before it.
  void check_catch_alls(const std::vector<const Axiom*>& fired, const Expr& term, const Expr& result);

  const Tools& tools_;
  ModulePtr module_;
  ModulePtr context_;
};

inline bool is_true(const Expr& term) { return has_builtin_head(term, Builtin::True); }
inline bool is_false(const Expr& term) { return has_builtin_head(term, Builtin::False); }
// Whether `:=` occurs in the term.
bool has_match(const Expr& term);
// Whether a constant of a goal or of an `open` block that stands for any value occurs in the term.
bool has_arbitrary_constant(const Expr& term);
// The text of the doubt about a catch-all.
std::string used_out_of_turn(const Module& module, const Axiom& catch_all);
// An application of one of BOOL's operators. Throws if the module does not have it.
Expr logical(const Module& module, Builtin builtin, Exprs args = {});
// The parts joined by `and` or `or`.
Expr joined(const Module& module, Builtin connective, const Exprs& parts);
// An equation as a Boolean term.
Expr formula_of(const Module& module, const Axiom& axiom);

}  // namespace doppio::citp

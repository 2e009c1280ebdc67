// A module in which the terms of many `open` blocks can be compared: what those blocks open, without their equations.
// A block's fresh constants become backquoted ones, which are the same wherever they are spelt the same.
#pragma once

#include "prove/cover/generators.h"
#include "solve/solver.h"

namespace doppio::audit {

class Stage {
 public:
  // `like` is a block, or a module outside any block.
  Stage(const ModulePtr& like, Engine& engine);
  // The same for two blocks exactly when they can share a stage.
  static std::string key_of(const Module& like);

  // Declares the block's functions. Every block has to be admitted before the solver is asked.
  void admit(const Module& block);
  // The term in this stage's own operators; null if one of them is missing here.
  Expr adopt(const Expr& expr);

  [[nodiscard]] const ModulePtr& module() const { return module_; }
  [[nodiscard]] Engine& engine() const { return engine_; }
  Generators& generators() { return generators_; }
  [[nodiscard]] SortId sort_of(const Expr& expr) const { return module_->signature().sort_of(expr); }
  [[nodiscard]] bool same_kind(const Expr& a, const Expr& b) const;

  // A constant of which no axiom of the specification says anything.
  [[nodiscard]] bool is_arbitrary(const Expr& expr) const;
  [[nodiscard]] Exprs arbitrary_constants(const Expr& expr) const;
  // With variables, numbered from the left, for the arbitrary constants other than `kept`.
  [[nodiscard]] Expr generalised(const Expr& expr, const Exprs& kept = {}) const;
  // One application of the equation that alone defines the head, for all arguments; null if there is no such one.
  [[nodiscard]] Expr unfolded(const Expr& expr) const;
  std::optional<Substitution> match(const Expr& pattern, const Expr& subject);
  // Equations that give a new property of imported operators and define nothing: lemmas, or the assumptions of a case.
  [[nodiscard]] const std::vector<const Axiom*>& imported_claims() const { return imported_claims_; }
  // False if `other` adds an equation to the definition of an operator of this stage.
  bool has_definitions_of(const Stage& other);

  [[nodiscard]] Expr apply(Builtin builtin, Exprs args = {}) const;
  // `left = right`, in the one form that the audit uses for it: `p` for `p = true`, `not p` for `p = false`.
  [[nodiscard]] Expr equation(const Expr& left, const Expr& right) const;
  // With that form for the equalities and equivalences of its premises and conclusion.
  [[nodiscard]] Expr canonical(const Expr& formula) const;
  // Of an axiom whose parts are this stage's.
  [[nodiscard]] Expr formula_of(const Axiom& axiom) const;

  // Whether the formulas can hold together: `Proved` if they cannot. The variables of the lemmas are quantified.
  Answer::Status contradict(const Exprs& formulas, const Exprs& lemmas, Effort effort);
  // Those of the `Proved` answers of `contradict`.
  [[nodiscard]] std::span<const SideCondition> provisos() const;
  [[nodiscard]] bool has_unexamined_conditions() const { return has_unexamined_conditions_; }

 private:
  const Sort* adopt(const Sort* sort) const;
  [[nodiscard]] const Operator* namesake(const Operator& op) const;
  void read_axioms();

  Engine& engine_;
  ModulePtr module_;
  Generators generators_;
  HashMap<const Operator*, const Operator*> adopted_;
  HashSet<const Operator*> constrained_;
  std::vector<const Axiom*> imported_claims_;
  std::vector<const Axiom*> about_imports_;  // The claims, and the equations that complete an imported definition.
  std::unique_ptr<Solver> solver_;
  bool has_unexamined_conditions_ = false;
};

// One application of `axiom` at the top of `expr`, if its left side is the head on different variables; else null.
Expr apply_definition(const Axiom& axiom, const Expr& expr);

}  // namespace doppio::audit

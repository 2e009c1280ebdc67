// A system as `verify` sees it, in either style, with the symbolic steps that cover all its concrete ones; and what
// has been proved in a session.
#pragma once

#include "prove/solver.h"

namespace doppio {

// Every concrete step is an instance of one of these in which the condition holds.
struct SymbolicStep {
  std::string name;  // The label of the rule, or the name of the action.
  Expr before;
  Expr after;
  Expr condition{};             // Null if there is none.
  const Axiom* rule = nullptr;  // Null for an action.
};

struct SymbolicSteps {
  std::vector<SymbolicStep> steps;
  // The rules whose places in a state cannot be listed. If there is one, `steps` proves nothing about all steps.
  std::vector<const Axiom*> uncovered{};
};

// One step for each rule and each place, at the top or below, where it can apply in a state of sort `state`.
// The steps keep the variables of their rules.
SymbolicSteps rule_steps(Solver& solver, const Sort* state, const Expr& initial_state = {});
std::vector<const Axiom*> rules_of(const Module& module);
// The label of a rule, or `line N` if it has none.
std::string rule_name(const Axiom& rule);

struct System {
  enum class Style { Rules, Observational };
  Style style = Style::Rules;
  const Sort* state = nullptr;
  Expr initial_state{};  // One of these two is null.
  const Operator* initial_predicate = nullptr;
  SymbolicSteps moves{};
};

struct Verification;

// The lemmas and invariants proved so far: `session.state<Knowledge>()`. They carry over to an importer unless it
// adds something that could make them false: a rule, a value, or an equation for an operator that was there.
class Knowledge {
 public:
  void add_lemma(const ModulePtr& module, const Expr& formula, std::shared_ptr<const Verification> proof);
  void add_invariant(const ModulePtr& module, const System& system, const Operator* predicate,
                     std::shared_ptr<const Verification> proof);

  // Named `lemma 1`, `lemma 2` and so on.
  [[nodiscard]] std::vector<Hypothesis> lemmas(const ModulePtr& module) const;
  // The predicates that hold in every state that is reachable from the initial states of `system`, of which only
  // those and the sort are looked at.
  [[nodiscard]] std::vector<const Operator*> invariants(const ModulePtr& module, const System& system) const;
  // The proofs of the lemmas and invariants of this name that `module` may use.
  [[nodiscard]] std::vector<std::shared_ptr<const Verification>> proofs_of(const ModulePtr& module,
                                                                           std::string_view name) const;
  // What the proof of the lemma or the invariant of this name took on trust.
  [[nodiscard]] std::vector<std::string> trusted_by(const ModulePtr& module, std::string_view name) const;

 private:
  struct Entry {
    std::string name;
    ModulePtr module;
    std::vector<const Axiom*> axioms;  // Those that the module had then.
    std::vector<const Operator*> operators;
    std::shared_ptr<const Verification> proof;
    Expr formula{};
    const Operator* predicate = nullptr;
    System system{};
  };
  Entry& add(std::string name, const ModulePtr& module, std::shared_ptr<const Verification> proof);
  [[nodiscard]] static bool carries_over(const Entry& entry, const ModulePtr& module);

  std::vector<Entry> entries_;
};

// That `predicate` holds of `state`, a term of the sort `state_sort`, for all values of its further arguments.
Hypothesis invariant_at(const Signature& signature, const Operator* predicate, const Sort* state_sort,
                        const Expr& state);

}  // namespace doppio

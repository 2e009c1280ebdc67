// One CITP proof: its tree of goals, the goal that tactics go to next, and the tactics themselves.
// Invariant: a step joins the tree whole or not at all, so an error or a limit never loses a case.
#pragma once

#include "prove/citp/certification.h"
#include "prove/citp/lemmas.h"

namespace doppio::citp {

// Hears the steps of a proof as they are taken.
class ProofListener {
 public:
  virtual ~ProofListener() = default;
  virtual void on_tactic(const Goal& goal, std::string_view tactic) = 0;
  virtual void on_subgoals(const Goal& parent) = 0;
  virtual void on_assumption(const Goal& goal, const Axiom& assumption) = 0;
  virtual void on_premise(const Goal& goal, std::string_view tactic, const Axiom& sentence) = 0;
  virtual void on_contradiction(const Goal& goal, std::string_view tactic, const Axiom& assumption) = 0;
  virtual void on_unsolved(const Goal& goal, const Axiom& sentence, const Answer& answer) = 0;
  // The goal has no sentences left if this was its last.
  virtual void on_discharge(const Goal& goal, std::string_view tactic, const Axiom& sentence) = 0;
};

class Proof {
 public:
  Proof(const ModulePtr& context, Axioms sentences, Span span);

  [[nodiscard]] Span span() const { return span_; }
  [[nodiscard]] const ModulePtr& context() const { return root_->module->base(); }
  [[nodiscard]] const Axioms& claims() const { return claims_; }
  [[nodiscard]] Goal& root() const { return *root_; }
  // Null if there is none.
  [[nodiscard]] Goal* find(std::string_view name) const;
  [[nodiscard]] std::vector<Goal*> open_goals() const;
  // The selected goal, or else the first open one; null if there is neither.
  [[nodiscard]] Goal* target() const;
  // Null until the tree is closed and has been certified.
  [[nodiscard]] const Certification* certification() const { return certification_ ? &*certification_ : nullptr; }
  [[nodiscard]] Verdict verdict() const { return certification_ ? certification_->verdict() : Verdict::Unknown; }

  // Caveats about the module itself, which no theorem of that module dispels.
  void inherit(const Caveats& caveats) { append(inherited_, caveats); }
  [[nodiscard]] bool inherits_caveats() const { return !inherited_.empty(); }
  // Every change to the tree comes between these two.
  void reopen() { certification_.reset(); }
  void certify(const Tools& tools, Certifier& certifier, LemmaSource lemmas);

  // Null goes back to the first open goal.
  void select(Goal* goal) { selected_ = goal; }
  // Puts a goal, with all that is or will be below it, before the other open goals or after them.
  void advance(Goal& goal) { move(goal, -++moves_); }
  void postpone(Goal& goal) { move(goal, ++moves_); }
  // Applies the first tactic to `goal`, and the others to each goal that results. Earlier subgoals are dropped.
  void apply(const Tools& tools, ProofListener& listener, Goal& goal, std::span<const Tactic> tactics);
  // Undoes the step that made `goal`, and selects its parent.
  void roll_back(Goal& goal);

 private:
  void move(Goal& goal, int turn);

  std::unique_ptr<Goal> root_;
  Axioms claims_;
  Span span_;
  Goal* selected_ = nullptr;
  int moves_ = 0;
  Caveats inherited_;
  std::optional<Certification> certification_;
};

// Adds to the assumptions of the goal, which loses its subgoals.
void assume(Goal& goal, const Lemmas& lemmas);
// Gives an operator further equational attributes in the goal. `theorems` may state their laws.
void assume_attributes(const Tools& tools, Goal& goal, const OpDecl& decl, const Lemmas& theorems);

}  // namespace doppio::citp

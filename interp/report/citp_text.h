// CITP proofs as text, in CafeOBJ's form, and as outcomes.
#pragma once

#include "prove/citp/theorems.h"
#include "prove/verdict.h"
#include "report/console.h"

namespace doppio::citp {

std::string describe_goal(const Goal& goal);
// A line for each goal, with what it assumes.
std::string describe_tree(const Proof& proof);
std::string describe_proof(const Proof& proof);
// The next goal and how many are left; or the success, with all that qualifies it.
std::string describe_progress(const Proof& proof);
std::string describe_theorems(const Theorems& theorems);
Outcome outcome_of(const Proof& proof);
// The same, with the tree of goals as an exhibit.
Outcome outcome_of(const std::shared_ptr<const Proof>& proof);

class ProofPrinter final : public ProofListener {
 public:
  // `announces` is false for a command such as `:ctf`, which is not shown as a tactic.
  ProofPrinter(Console& console, bool verbose, bool announces)
      : console_(console), verbose_(verbose), announces_(announces) {}

  void on_tactic(const Goal& goal, std::string_view tactic) override;
  void on_subgoals(const Goal& parent) override;
  void on_assumption(const Goal& goal, const Axiom& assumption) override;
  void on_premise(const Goal& goal, std::string_view tactic, const Axiom& sentence) override;
  void on_contradiction(const Goal& goal, std::string_view tactic, const Axiom& assumption) override;
  void on_unsolved(const Goal& goal, const Axiom& sentence, const Answer& answer) override;
  void on_discharge(const Goal& goal, std::string_view tactic, const Axiom& sentence) override;

 private:
  Console& console_;
  bool verbose_;
  bool announces_;
};

}  // namespace doppio::citp

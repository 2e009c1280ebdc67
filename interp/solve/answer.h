// What the solver says, as plain data. The unknowns in it are variables.
#pragma once

#include <variant>

#include "kernel/theorem.h"
#include "logic/limit.h"
#include "support/budget.h"

namespace doppio {

using kernel::Hypothesis;
using kernel::TheoremPtr;
using logic::SideCondition;

// `left = right`. The right side is `true` or `false` for an atom.
struct Assumption {
  Expr left;
  Expr right;
};
using Case = std::vector<Assumption>;

// A proof as a reader sees it. The assumptions of the branches cover all values, for some values of the variables that
// they introduce.
struct CaseTree {
  Assumption assumption{};  // What this branch adds; null at the root.
  std::vector<CaseTree> branches{};
  // At a leaf: the assumptions and instances of hypotheses from which the goal follows in this case.
  Exprs premises{};
  bool by_arithmetic = false;

  [[nodiscard]] std::size_t leaf_count() const {
    std::size_t count = branches.empty() ? 1 : 0;
    for (const CaseTree& branch : branches) count += branch.leaf_count();
    return count;
  }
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

// An instance on which a side condition fails. A condition that its form refutes may need none of the parts.
struct ConditionWitness {
  Expr term{};    // The call, or the instance of the axiom.
  Expr result{};  // What it comes to,
  Expr other{};   // and what it comes to as well.
  Case values{};  // What the model makes of the calls that no equation defines.
};

struct ConditionStatus {
  enum class Status { Shown, Open, Refuted };
  SideCondition condition;
  Status status;
  ConditionWitness witness{};
};

// Why there is neither a proof nor a counterexample.
namespace reason {
// A case was left that no rule closes.
struct OpenCase {};
// An argument would have had to be split into the constructors of a sort that may have other values.
struct OpenSort {
  const Sort* sort;
};
// The kernel did not accept the proof that the search found.
struct Refused {
  const char* requirement;
};
// The places where a rule can apply cannot be listed.
struct UnlistedPlaces {
  Axiom rule;
};
// A counterexample was found, which plain rewriting does not confirm.
struct Unconfirmed {};
// A counterexample was found, which may break this axiom, or else the associativity of this operator.
struct MayBreak {
  std::optional<Axiom> axiom;
  const Operator* op;
};
// It is false only for a value other than the `{constr}` constants of a loose sort.
struct OnlyUnlisted {};
// A proof with open conditions was found, but this instance reduces to false.
struct RunsToFalse {
  Expr instance;
};
struct NothingInferred {
  enum class Cause {
    Language,  // It has no invariant of so many indices and literals.
    Work,
    Instance,  // The finite instances are too large, or miss the step that fails.
    Proof,     // Some lemmas are inductive on the instances, but were not proved.
  } cause;
  std::size_t indices = 0;
  std::size_t literals = 0;
};
}  // namespace reason

using Reason = std::variant<reason::OpenCase, logic::Limit, StopReason, ConditionStatus, reason::OpenSort,
                            reason::Refused, reason::UnlistedPlaces, reason::Unconfirmed, reason::MayBreak,
                            reason::OnlyUnlisted, reason::RunsToFalse, reason::NothingInferred>;
using Reasons = std::vector<Reason>;

// A theorem with provisos, of which this instance is false: one of them cannot hold.
inline Reasons against(const kernel::Theorem& theorem, const Expr& instance) {
  Reasons reasons{reason::RunsToFalse{instance}};
  for (const SideCondition& proviso : theorem.provisos())
    reasons.emplace_back(ConditionStatus{proviso, ConditionStatus::Status::Open});
  return reasons;
}

struct Answer {
  enum class Status { Proved, Refuted, Unknown };
  Status status = Status::Unknown;
  TheoremPtr theorem{};                  // If proved. It may have provisos, of which none is known to be false.
  CaseTree cases{};                      // If proved.
  std::vector<InductiveLemma> lemmas{};  // If proved.
  std::vector<std::string> used{};       // If proved: the names of the hypotheses that it needed.
  // If refuted: values for the variables, and for the terms that no equation defines. An element of a loose sort is
  // a variable, and different ones stand for different elements.
  Case counter_model{};
  std::vector<Case> open_cases{};  // If not proved.
  Reasons reasons{};               // If unknown.

  [[nodiscard]] bool proved() const { return status == Status::Proved; }
};

}  // namespace doppio

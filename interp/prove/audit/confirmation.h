// Has the solver prove again what a block has reduced to `true`, in the case that the block is for.
#pragma once

#include "prove/audit/branch.h"

namespace doppio::audit {

// The author has made the splits, so the solver needs few of its own.
constexpr Effort kForBlock{.cases = 400, .induction = false};
// For one case, on the side, with induction.
constexpr Effort kForCase{.cases = 200};
constexpr std::uint64_t kWorkForCase = 300'000;

// What a block has beside the literals of its case.
struct Reliances {
  std::vector<Id> ground{};
  std::vector<solve::Premise> premises{};
  std::vector<solve::Rewrite> rules{};
  std::vector<solve::Rewrite> literals{};
  std::vector<Id> needed{};
};
Reliances reliances_of(Desk& desk, const Branch& branch, const Attempt& attempt);
// The goal, with the witnesses that the block gives for its existential arguments.
Id goal_of(Desk& desk, const Obligation& obligation, const Attempt& attempt);

struct Confirmation {
  std::optional<Judgement> proof;  // Of `goal_of`.
  // An equation of the block that the proof assumes, though the case only has that a coarse `_=_` is true of its sides.
  const Axiom* identity = nullptr;
};
Confirmation confirm(Desk& desk, const Statement& statement, const Obligation& obligation, const Branch& branch,
                     const Attempt& attempt, const Reliances& reliances);
// One proof for all of a case whose blocks have the same premises and nothing else. It costs much less than one for
// each, since they share most of their rewriting. False if the blocks are not of that kind, and nothing was tried.
bool confirm_together(Desk& desk, const Statement& statement, const Obligation& obligation, Branch& branch,
                      const Attempts& attempts);
// What has to be taken on trust for such an equation.
Finding identification_of(Desk& desk, const Axiom& identity);

}  // namespace doppio::audit

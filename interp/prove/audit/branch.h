// A case in the tree of an obligation, and the blocks that may be for it.
#pragma once

#include "prove/audit/fit.h"

namespace doppio::audit {

// A block that may still be the leaf of the case at hand.
struct Attempt {
  const Candidate* candidate;
  Fit fit{};

  [[nodiscard]] const Block& block() const { return *candidate->block; }
  [[nodiscard]] const Replacements& bindings() const { return fit.way->bindings; }
};
using Attempts = std::vector<Attempt>;

// How the tree came to a case.
struct Decision {
  Id literal;
  bool is_denial = false;  // Of what `by` needs, where no other block needs the denial.
  Given::Kind need = Given::Kind::Equation;
  bool is_existential = false;

  std::optional<Attempt> by{};
};

struct Branch {
  Situation situation;
  std::vector<Decision> path{};
  std::vector<std::pair<Id, Statements::Instance>> supplied{};
  std::optional<Attempt> unconfirmed{};  // A block for all of this case, which has not helped so far.
  bool is_tried_whole = false;
  std::shared_ptr<const Judgement> whole{};  // The goal in all of this case, from the premises of its blocks.

  [[nodiscard]] std::vector<Id> literals() const {
    std::vector<Id> found;
    for (const Decision& decision : path) found.push_back(decision.literal);
    return found;
  }
  // With the condition of the step.
  [[nodiscard]] std::vector<Id> facts(const Obligation& obligation) const {
    std::vector<Id> found = literals();
    if (obligation.condition != Id::None) found.push_back(obligation.condition);
    return found;
  }
};

}  // namespace doppio::audit

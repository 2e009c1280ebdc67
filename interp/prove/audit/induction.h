// Finds the inductions of a proof score by their hypotheses, and checks that each has a goal for every constructor.
#pragma once

#include "prove/audit/goal.h"

namespace doppio::audit {

struct Induction {
  std::size_t step = 0;  // The goal by which it was found.
  Expr larger;           // In that goal: the term that stands where the hypothesis has `smaller`.
  Expr smaller;
  std::vector<std::size_t> members{};

  // `formula`, a term of the step, with a variable in place of `larger`, and then for every arbitrary constant.
  [[nodiscard]] Expr statement(const Stage& stage, const Expr& formula) const;
};

// Takes the induction hypotheses out of the goals' cases.
std::vector<Induction> audit_inductions(std::span<Goal> goals, std::vector<Finding>& findings);

}  // namespace doppio::audit

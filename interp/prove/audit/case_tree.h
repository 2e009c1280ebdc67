// Lays the cases of a goal out as a tree over their literals, taken as plain propositions, to find where none applies.
#pragma once

#include "prove/audit/goal.h"

namespace doppio::audit {

struct Branch {
  Literal literal;
  bool written = false;  // Some case that is still possible here has it.
};

// A path on which every case has a literal that is false. Whether the path itself is possible is not known.
struct Hole {
  std::vector<Branch> path;
  std::size_t nearest = 0;  // The case that agrees with most of it.
};

struct CaseTreeWalk {
  std::vector<bool> used;  // For each case: whether a leaf needs it.
  bool complete = true;    // False if the walk was given up.
};

// `given` are taken to hold. `visit` says whether to go on.
CaseTreeWalk walk_cases(std::span<const GoalCase> cases, std::span<const Literal> given,
                        FunctionRef<bool(const Hole&)> visit);

}  // namespace doppio::audit

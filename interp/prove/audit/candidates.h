// What a tree of cases starts from: its goal, and the blocks that may be its leaves.
#pragma once

#include "prove/audit/fit.h"

namespace doppio::audit {

// The blocks whose conclusions may be that of `goal`. `circular` gets those that assume the statement itself.
std::vector<Candidate> find_candidates(Desk& desk, Statements& statements, const Statement& statement, Id goal,
                                       std::vector<const Block*>& circular);
Situation situation_of(Desk& desk, const Statement& statement, const Obligation& obligation);

}  // namespace doppio::audit

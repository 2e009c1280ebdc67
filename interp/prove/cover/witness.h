// Small states that show a cover set to be incomplete, or a rule to lead out of the states. A verdict `refuted` rests
// on this file.
#pragma once

#include "logic/term_pool.h"
#include "prove/cover/state_cover.h"
#include "solve/solver.h"

namespace doppio {

// Whether some instance of `missing` is a value in normal form that is certainly left out: a subject of `part` matches
// it in a way that no pattern holds, whatever values its variables and calls have. If only an axiom may forbid such a
// value, `reasons` gets it.
bool has_uncovered_value(Solver& solver, const CoverPart& part, const ValuePattern& missing,
                         std::span<const StatePattern> patterns, Reasons& reasons);

// The calls that no equation reduces when the steps are taken from small states.
std::vector<logic::Id> undefined_calls(Solver& solver, std::span<const logic::Step> steps);

}  // namespace doppio

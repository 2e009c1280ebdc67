// How the audit asks the solver. Deciding the side conditions of a large specification takes far longer than auditing
// a score about it, so there they are left to `check definitions`, and the report says so.
#pragma once

#include "solve/solver.h"

namespace doppio::audit {

// Whether the kernel accepts a proof of it, whatever its side conditions are.
bool follows(Solver& solver, const Question& question, Effort effort);
// Like `Solver::ask`. In a large module an answer that is `Proved` has no theorem, and adds no provisos.
Answer ask(Solver& solver, const Question& question, Effort effort);

}  // namespace doppio::audit

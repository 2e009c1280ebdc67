// A tree of cases as the blocks of a proof score, one for each leaf. CafeOBJ does not rewrite the left sides of its
// equations, so each block states its assumptions in a form in which none can be applied to another.
#pragma once

#include "prove/verification.h"
#include "solve/solver.h"

namespace doppio {

struct ScoreBlock {
  Case path;         // As the splits were made.
  Case equations;    // The same, but for what is among the premises.
  Case by_freeness;  // Equalities of constructor terms that the module's equations leave undecided.
  Exprs premises;
  Expr by_arithmetic;  // What Z3 has shown; null if it was not needed.
};

std::vector<ScoreBlock> score_blocks(Solver& solver, const ProvedStep& step);
// Whether a score imports it by its name. A parameter or an instance is written out.
bool is_library(const Module* module);
// The equations of the module that are not among the assumptions of the blocks, in the order of trial.
std::vector<Axiom> score_equations(Solver& solver, const Verification& proof);

}  // namespace doppio

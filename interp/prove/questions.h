// What the methods that rewrite with the engine ask the reading of a module about their steps.
#pragma once

#include "module/module.h"

namespace doppio {

class Solver;
namespace logic {
class TermPool;
}

// The formula that two terms have one value. That is `_=_`, unless equations make it coarser.
Expr sameness(Solver& solver, const Expr& left, const Expr& right);
Expr sameness(const logic::TermPool& terms, const Expr& left, const Expr& right);
// Whether the equation is false of some calls that an earlier one takes, for all that can be shown.
bool may_be_catch_all(Solver& solver, const Axiom* equation);

}  // namespace doppio

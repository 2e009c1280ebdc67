// Whether a counterexample lies in a model of the module. The model finder obeys the equations that define operators,
// but not the axioms that only constrain them.
#pragma once

#include "prove/verify.h"

namespace doppio::symbolic {

// Names an axiom that the counterexample may break; empty if there is none.
std::string doubtful_constraint(Specification& specification, const Counterexample& counterexample);

}  // namespace doppio::symbolic

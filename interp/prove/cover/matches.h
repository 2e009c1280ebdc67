// What a pattern holds of a subject. This is the meaning of both conditions on a cover set, so a verdict rests on it.
#pragma once

#include "logic/values.h"

namespace doppio {

// For each way in which `term` is an instance of `subject` as it is written: what the variables of `subject` become,
// in the order of `variables_of`. `term` has unknowns, and no variables.
std::vector<logic::Ids> matches_of(const logic::Values& values, const Expr& subject, logic::Id term);

}  // namespace doppio

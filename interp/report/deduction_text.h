// The results of diagrams and of deductive model checking, as text and as pictures.
#pragma once

#include "prove/temporal/diagram.h"
#include "report/picture.h"

namespace doppio::temporal {

// All that stands between the command and its verdict.
std::string describe_deduction(const Deduction& deduction);
// The refutation if there is one, and otherwise the graph that was reached.
Picture picture_of_deduction(std::string title, const Deduction& deduction);
Picture picture_of_diagrams(const Module& module, std::string title, std::span<const Diagram> diagrams);

}  // namespace doppio::temporal

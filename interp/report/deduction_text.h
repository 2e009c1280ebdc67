// The results of `modelcheck` and of diagrams, as text and as pictures.
#pragma once

#include "api/temporal.h"
#include "report/picture.h"

namespace doppio::temporal {

// All that stands between the command and its verdict.
std::string describe_result(const Claim& claim, const api::TemporalResult& result);
// What the result takes on trust beside its provisos.
std::vector<std::string> describe_trust(const Claim& claim, const api::TemporalResult& result);
// The refutation if there is one, and otherwise the graph that was reached.
Picture picture_of_deduction(std::string title, const Deduction& deduction);
Picture picture_of_diagrams(const Module& module, std::string title, std::span<const Diagram> diagrams);

}  // namespace doppio::temporal

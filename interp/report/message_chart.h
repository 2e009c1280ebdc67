// A run of a protocol as a message sequence chart. Messages are told by their form: a step adds one to a collection
// that is observed, and its first arguments are parties, of which the first sends it and the last is to receive it.
#pragma once

#include "prove/verification.h"

namespace doppio {

// Nothing if the run sends no message.
std::optional<exhibit::Chart> chart_of(const Module& module, const Counterexample& run);

}  // namespace doppio

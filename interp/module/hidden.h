// Operators on hidden sorts.
#pragma once

#include "module/module.h"

namespace doppio {

// The position of the first argument of a hidden sort.
std::optional<std::size_t> hidden_position(const Operator& op);
// A `bop` on a hidden sort: an attribute if its result is visible, and otherwise a method.
inline bool is_observation(const Operator& op) { return op.attributes.behavioural && hidden_position(op); }
// Throws if a `bop` has more than one hidden argument.
void check_hidden_arguments(const Operator& op);

}  // namespace doppio

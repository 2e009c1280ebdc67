// The one place where a limit ends a proof.
#pragma once

#include "rewrite/engine.h"
#include "solve/answer.h"

namespace doppio::api {

// Does the work, and gives the limit that ended it, if one did. Only an interrupt and an `Error` pass through.
std::optional<Reason> within_limits(Engine& engine, FunctionRef<void()> work);

}  // namespace doppio::api

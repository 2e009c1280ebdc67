// What the shell keeps and calls in order to explain reductions.
#pragma once

#include "shell/session.h"

namespace doppio {

// For `why`: `session.state<LastReduction>()`.
struct LastReduction {
  ModulePtr module;
  std::uint64_t revision = 0;
  Expr term;
  Reduction reduction;
};

// If the reduction is stopped, the message that says so names the equations that it was busy with.
Reduction reduce_explaining_stops(Session& session, const ModulePtr& module, const Expr& term,
                                  const ReduceOptions& options);

}  // namespace doppio

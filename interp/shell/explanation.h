// What the shell keeps and calls in order to explain reductions and definitions.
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

// These warn at each fault that they find. They give nothing if there is none, but some question stayed open.
std::optional<bool> check_cases(Session& session, const ModulePtr& module);
std::optional<bool> check_overlaps(Session& session, const ModulePtr& module);

}  // namespace doppio

// Why a proof was given up. These limits are the prover's own, and the same on every machine.
#pragma once

namespace doppio::logic {

enum class Limit {
  TermSize,     // A term grew too large.
  Divisions,    // A collection can be divided in too many ways.
  Circle,       // Rewriting came back to a term that it was working on.
  Rewrites,     // Rewriting did not seem to end.
  Cases,        // There were too many cases.
  Assumptions,  // The assumptions of a case kept rewriting each other.
  Work,         // The work that was allowed for it has been done.
  NoZ3,         // Arithmetic was needed, and Z3 could not be loaded.
  Z3,           // Z3 failed.
};

struct GiveUp {
  Limit limit;
};

}  // namespace doppio::logic

// Runs one proof score in a session of its own, which can neither write files nor run commands, and audits it.
#pragma once

#include "prove/audit/score_report.h"

namespace doppio {

struct Score {
  std::string name;
  std::vector<std::string> files;  // Loaded in this order.
  bool wants_page = false;
  bool is_strict = false;  // Whatever is on trust fails it.
};

// Call it under `budget::run_guarded`. The budget's time limit is for the whole score.
ScoreReport check_score(const Score& score);

}  // namespace doppio

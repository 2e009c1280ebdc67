// Runs one proof score in a session of its own, which can neither write files nor run commands, and audits it.
#pragma once

#include "prove/audit/score_report.h"
#include "shell/session.h"

namespace doppio {

struct Score {
  std::string name;
  std::vector<std::string> files;  // Loaded in this order.
  std::size_t first_own = 0;       // The files before this one are the task's,
  std::size_t end_of_own = 0;      // and so are those from this one on.
  bool wants_page = false;
  bool is_strict = false;  // Whatever is on trust fails it.
  bool is_by_hand = false;
  bool has_own_timeout = false;  // The user has set it, so each reduction may take that long.
  SessionOptions options{};      // For finding and reading files.
};

// Call it under `os::run_watched`. The budget's time limit is for the whole score.
ScoreReport check_score(const Score& score);

}  // namespace doppio

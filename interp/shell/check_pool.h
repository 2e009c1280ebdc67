// Checks scores side by side, each in a process of its own, so that none can disturb another or the run as a whole.
#pragma once

#include <span>

#include "shell/check_score.h"
#include "support/containers.h"

namespace doppio {

// Hands over the reports in the order of the scores, each as soon as those before it are done.
// A process that crashes or outlives the time limit gives a failed report.
void check_scores(std::span<const Score> scores, std::size_t jobs, FunctionRef<void(ScoreReport)> deliver);

}  // namespace doppio

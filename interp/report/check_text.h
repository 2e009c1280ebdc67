// The results of `doppio check` as text. No time is shown, so that two runs print the same.
#pragma once

#include <span>

#include "prove/audit/score_report.h"

namespace doppio {

// A submission must not be able to move the cursor, or to start a line that reads like a result.
std::string plain_text(std::string_view text);
// The line "place: weight: message", and the detail below it.
std::string describe_finding(const Finding& finding);
// One line for the score, then its findings. Unless `all` is set, only the first few notes of each kind and the first
// theorems are shown.
std::string describe_score(const ScoreReport& report, bool all);
std::string summarise_scores(std::span<const ScoreReport> reports);

}  // namespace doppio

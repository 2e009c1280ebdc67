// The results of `doppio check` as JUnit XML: one test case for each score.
#pragma once

#include <span>

#include "prove/audit/score_report.h"

namespace doppio {

// The texts of the reports must be UTF-8, as they are after a passage through JSON.
std::string scores_as_junit(std::span<const ScoreReport> reports);

}  // namespace doppio

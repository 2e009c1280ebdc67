// The results of `doppio check` as one web page.
#pragma once

#include <span>

#include "prove/audit/score_report.h"

namespace doppio {

std::string scores_as_html(std::span<const ScoreReport> reports);

}  // namespace doppio

// The results of `doppio check` as JSON. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <optional>
#include <span>

#include "prove/audit/score_report.h"

namespace doppio {

std::string scores_as_json(std::span<const ScoreReport> reports);
// Reads what `scores_as_json` wrote; nothing if the text is not that.
std::optional<std::vector<ScoreReport>> scores_from_json(std::string_view text);

}  // namespace doppio

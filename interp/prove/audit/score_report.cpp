#include "prove/audit/score_report.h"

#include <fmt/format.h>

#include <algorithm>

namespace doppio {

SourcePlace SourcePlace::of(Span span) {
  if (!span.file) return {};
  const Position position = position_of(span);
  return {span.file->name, position.line, position.column};
}

std::string SourcePlace::text() const { return fmt::format("{}:{}:{}", file, line, column); }

Weight Finding::weight() const {
  if (kind < FindingKind::Contradictory) return Weight::Failure;
  return kind < FindingKind::Lemma ? Weight::Note : Weight::Trust;
}

std::size_t ScoreReport::count(Weight weight) const {
  return static_cast<std::size_t>(std::ranges::count(findings, weight, &Finding::weight));
}

ScoreStatus ScoreReport::status() const {
  if (count(Weight::Failure) > 0) return ScoreStatus::Failed;
  if (count(Weight::Trust) > 0) return ScoreStatus::Conditional;
  return obligations.empty() && marks.empty() ? ScoreStatus::Empty : ScoreStatus::Passed;
}

std::string_view status_name(ScoreStatus status) {
  switch (status) {
    case ScoreStatus::Passed: return "passed";
    case ScoreStatus::Conditional: return "conditional";
    case ScoreStatus::Failed: return "failed";
    default: return "empty";
  }
}

std::string_view weight_name(Weight weight) {
  switch (weight) {
    case Weight::Failure: return "failure";
    case Weight::Note: return "note";
    default: return "on trust";
  }
}

}  // namespace doppio

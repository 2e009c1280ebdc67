// The marks of a class: a row for each score, and a column for each claim.
#pragma once

#include <span>

#include "prove/audit/score_report.h"

namespace doppio {

// If the task states claims, those that a submission adds earn nothing.
struct MarkTable {
  struct Row {
    const ScoreReport* report;
    std::vector<bool> is_met;
    std::size_t points = 0;
  };
  explicit MarkTable(std::span<const ScoreReport> reports);

  // The headings, and then a line for each score: its name, its status, its points for each claim, and their sum.
  [[nodiscard]] std::vector<std::vector<std::string>> cells() const;

  std::vector<Mark> claims;
  std::vector<Row> rows;
  std::size_t most_points = 0;
};

// Empty, unless the scores have a claim in common.
std::string marks_as_text(std::span<const ScoreReport> reports);
std::string marks_as_csv(std::span<const ScoreReport> reports);

}  // namespace doppio

#include "report/mark_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/check_text.h"
#include "support/containers.h"
#include "support/unicode.h"

namespace doppio {
namespace {

// A spreadsheet takes a cell for a formula by its first character, in quotes or not. An apostrophe makes it text.
std::string csv_cell(const std::string& text, bool is_number) {
  if (is_number) return text;
  std::string cell = !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) == 0 &&
                             static_cast<unsigned char>(text[0]) < 0x80
                         ? "\"'"
                         : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

MarkTable::MarkTable(std::span<const ScoreReport> reports) {
  const bool has_task = std::ranges::any_of(
      reports, [](const ScoreReport& report) { return std::ranges::any_of(report.marks, &Mark::is_set); });
  for (const ScoreReport& report : reports) {
    for (const Mark& mark : report.marks) {
      if (mark.is_set != has_task || std::ranges::find(claims, mark.name, &Mark::name) != claims.end()) continue;
      claims.push_back(mark);
      most_points += mark.points;
    }
  }
  for (const ScoreReport& report : reports) {
    Row& row = rows.emplace_back(Row{&report, {}});
    for (const Mark& claim : claims) {
      const auto own = std::ranges::find(report.marks, claim.name, &Mark::name);
      row.is_met.push_back(own != report.marks.end() && own->is_set == has_task && own->is_met);
      if (row.is_met.back()) row.points += claim.points;
    }
  }
}

std::vector<std::vector<std::string>> MarkTable::cells() const {
  std::vector<std::vector<std::string>> lines{{"submission", "status"}};
  for (const Mark& claim : claims) lines[0].push_back(fmt::format("{} ({})", claim.name, claim.points));
  lines[0].push_back(fmt::format("points ({})", most_points));
  for (const Row& row : rows) {
    lines.push_back({row.report->name, std::string(status_name(row.report->status()))});
    for (std::size_t i = 0; i < claims.size(); ++i)
      lines.back().push_back(std::to_string(row.is_met[i] ? claims[i].points : 0));
    lines.back().push_back(std::to_string(row.points));
  }
  return lines;
}

std::string marks_as_text(std::span<const ScoreReport> reports) {
  const MarkTable table(reports);
  // Files that each have claims of their own are no class.
  const auto is_common = [&](const Mark& claim) {
    return claim.is_set || std::ranges::count_if(reports, [&](const ScoreReport& report) {
                             return std::ranges::find(report.marks, claim.name, &Mark::name) != report.marks.end();
                           }) > 1;
  };
  if (std::ranges::none_of(table.claims, is_common)) return {};
  std::vector<std::vector<std::string>> lines = table.cells();
  std::vector<std::size_t> widths(lines[0].size());
  for (std::vector<std::string>& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], count_characters(line[i] = plain_text(line[i])));
  }
  std::string text = "\n";
  for (const std::vector<std::string>& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - count_characters(line[i]), ' ');
      text.append("  ").append(i < 2 ? line[i] + padding : padding + line[i]);
    }
    text += '\n';
  }
  return text + '\n';
}

std::string marks_as_csv(std::span<const ScoreReport> reports) {
  std::string text;
  for (const std::vector<std::string>& line : MarkTable(reports).cells()) {
    std::vector<std::string> cells;
    for (const std::string& cell : line) cells.push_back(csv_cell(cell, !text.empty() && cells.size() >= 2));
    text += fmt::format("{}\r\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace doppio

#include "report/check_junit.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/check_text.h"
#include "report/mark_table.h"
#include "report/markup.h"

namespace doppio {
namespace {

std::string test_case(const ScoreReport& report) {
  std::string failures;
  std::string remarks;
  for (const Finding& finding : report.findings)
    (finding.weight() == Weight::Failure ? failures : remarks) += describe_finding(finding);
  std::string xml = fmt::format("    <testcase classname=\"doppio\" name=\"{}\" assertions=\"{}\" time=\"{:.3f}\">\n",
                                escape_markup(report.name), report.obligations.size(), report.seconds);
  if (report.status() == ScoreStatus::Failed) {
    const Finding& first = *std::ranges::find(report.findings, Weight::Failure, &Finding::weight);
    xml += fmt::format("      <failure type=\"{}\" message=\"{}\">{}</failure>\n", first.name(),
                       escape_markup(first.message), escape_markup(failures));
  }
  if (report.status() == ScoreStatus::Empty) xml += "      <skipped message=\"no obligations\"/>\n";
  if (!remarks.empty()) xml += fmt::format("      <system-out>{}</system-out>\n", escape_markup(remarks));
  return xml + "    </testcase>\n";
}

// A claim is a test of its own, in a class that is named after the score.
std::string test_case(const MarkTable::Row& row, const Mark& claim, bool is_met) {
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\">\n"
      "      <properties><property name=\"points\" value=\"{}\"/></properties>\n{}    </testcase>\n",
      escape_markup(row.report->name), escape_markup(claim.name), is_met ? claim.points : 0,
      is_met ? "" : "      <failure type=\"claim\" message=\"not met\"/>\n");
}

std::string claims_suite(const MarkTable& table) {
  if (table.claims.empty()) return {};
  std::string cases;
  std::ptrdiff_t failures = 0;
  for (const MarkTable::Row& row : table.rows) {
    for (std::size_t i = 0; i < table.claims.size(); ++i) cases += test_case(row, table.claims[i], row.is_met[i]);
    failures += std::ranges::count(row.is_met, false);
  }
  return fmt::format("  <testsuite name=\"claims\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n{}  </testsuite>\n",
                     table.rows.size() * table.claims.size(), failures, cases);
}

}  // namespace

std::string scores_as_junit(std::span<const ScoreReport> reports) {
  std::string cases;
  double seconds = 0;
  for (const ScoreReport& report : reports) {
    cases += test_case(report);
    seconds += report.seconds;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"doppio check\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\" time=\"{:.3f}\">\n"
      "{}  </testsuite>\n{}</testsuites>\n",
      reports.size(), std::ranges::count(reports, ScoreStatus::Failed, &ScoreReport::status),
      std::ranges::count(reports, ScoreStatus::Empty, &ScoreReport::status), seconds, cases,
      claims_suite(MarkTable(reports)));
}

}  // namespace doppio

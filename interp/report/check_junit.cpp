#include "report/check_junit.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/check_text.h"

namespace doppio {
namespace {

// XML has no way to write most control characters, nor U+FFFE and U+FFFF.
std::string escaped(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (const std::string_view three = text.substr(i, 3); three == "\uFFFE" || three == "\uFFFF") {
      out += '?';
      i += 2;
    } else if (std::string_view("&<>\"").find(byte) != std::string_view::npos) {
      out += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      out += static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t' ? '?' : byte;
    }
  }
  return out;
}

std::string test_case(const ScoreReport& report) {
  std::string failures;
  std::string remarks;
  for (const Finding& finding : report.findings)
    (finding.weight() == Weight::Failure ? failures : remarks) += describe_finding(finding);
  std::string xml = fmt::format("    <testcase classname=\"doppio\" name=\"{}\" assertions=\"{}\" time=\"{:.3f}\">\n",
                                escaped(report.name), report.obligations.size(), report.seconds);
  if (report.status() == ScoreStatus::Failed) {
    const Finding& first = *std::ranges::find(report.findings, Weight::Failure, &Finding::weight);
    xml += fmt::format("      <failure type=\"{}\" message=\"{}\">{}</failure>\n", first.name(), escaped(first.message),
                       escaped(failures));
  }
  if (report.status() == ScoreStatus::Empty) xml += "      <skipped message=\"no obligations\"/>\n";
  if (!remarks.empty()) xml += fmt::format("      <system-out>{}</system-out>\n", escaped(remarks));
  return xml + "    </testcase>\n";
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
      "{}  </testsuite>\n</testsuites>\n",
      reports.size(), std::ranges::count(reports, ScoreStatus::Failed, &ScoreReport::status),
      std::ranges::count(reports, ScoreStatus::Empty, &ScoreReport::status), seconds, cases);
}

}  // namespace doppio

#include "report/check_text.h"

#include <fmt/format.h>

#include "support/containers.h"

namespace doppio {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string headline(const ScoreReport& report) {
  const std::string name = plain_text(report.name);
  if (report.status() == ScoreStatus::Empty) return fmt::format("empty   {}: no obligations\n", name);
  std::string line =
      fmt::format("{}  {}: {}", report.status() == ScoreStatus::Failed ? "FAILED" : status_name(report.status()), name,
                  counted(report.obligations.size(), "obligation"));
  if (!report.marks.empty())
    line += fmt::format(", {} of {} met", std::ranges::count(report.marks, true, &Mark::is_met),
                        counted(report.marks.size(), "claim"));
  if (const std::size_t failures = report.count(Weight::Failure)) line += ", " + counted(failures, "failure");
  if (const std::size_t trusted = report.count(Weight::Trust)) line += fmt::format(", {} on trust", trusted);
  if (const std::size_t notes = report.count(Weight::Note)) line += ", " + counted(notes, "note");
  return line + "\n";
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](char byte) { return (static_cast<unsigned char>(byte) < ' ' && byte != '\t') || byte == '\x7f'; }, '?');
  return shown;
}

std::string describe_finding(const Finding& finding) {
  std::string text =
      fmt::format("  {}{}: {}\n", finding.place.file.empty() ? "" : plain_text(finding.place.text()) + ": ",
                  weight_name(finding.weight()), plain_text(finding.message));
  for (std::string_view rest = finding.detail; !rest.empty();) {
    const std::size_t length = std::min(rest.find('\n'), rest.size());
    text += fmt::format("      {}\n", plain_text(rest.substr(0, length)));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return text;
}

std::string describe_score(const ScoreReport& report, bool all) {
  constexpr std::size_t kNotesOfAKind = 3;
  std::string text = headline(report);
  constexpr std::size_t kTheoremsShown = 12;
  for (const Mark& mark : report.marks)
    text += fmt::format("  {} [{}] {}\n", mark.is_met ? "met:    " : "not met:", plain_text(mark.name),
                        plain_text(mark.statement));
  const std::size_t shown = all ? report.theorems.size() : std::min(report.theorems.size(), kTheoremsShown);
  for (const Established& theorem : std::span(report.theorems).first(shown))
    text +=
        fmt::format("  {}theorem {} .\n", theorem.is_conditional ? "conditional " : "", plain_text(theorem.statement));
  if (shown < report.theorems.size())
    text += fmt::format("  and {}, which --verbose shows\n", counted(report.theorems.size() - shown, "more theorem"));
  std::array<std::size_t, kFindingNames.size()> seen{};
  std::size_t hidden = 0;
  for (const Weight weight : {Weight::Failure, Weight::Trust, Weight::Note}) {
    for (const Finding& finding : report.findings) {
      if (finding.weight() != weight) continue;
      if (!all && weight == Weight::Note && ++seen[index_of(finding.kind)] > kNotesOfAKind) {
        ++hidden;
      } else {
        text += describe_finding(finding);
      }
    }
  }
  if (hidden > 0) text += fmt::format("  and {}, which --verbose shows\n", counted(hidden, "more note"));
  return text;
}

std::string summarise_scores(std::span<const ScoreReport> reports) {
  const auto count = [&](ScoreStatus status) { return std::ranges::count(reports, status, &ScoreReport::status); };
  std::size_t obligations = 0;
  for (const ScoreReport& report : reports) obligations += report.obligations.size();
  const auto conditional = count(ScoreStatus::Conditional);
  return fmt::format("{}, {}: {} passed, {}{} failed, {} with no obligations\n", counted(reports.size(), "file"),
                     counted(obligations, "obligation"), count(ScoreStatus::Passed),
                     conditional > 0 ? fmt::format("{} conditional, ", conditional) : "", count(ScoreStatus::Failed),
                     count(ScoreStatus::Empty));
}

}  // namespace doppio

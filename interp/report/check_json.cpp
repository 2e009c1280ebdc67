#include "report/check_json.h"

#include <nlohmann/json.hpp>

#include "report/mark_table.h"

namespace doppio {
namespace {

using Json = nlohmann::ordered_json;

Json placed(const SourcePlace& place) { return {{"file", place.file}, {"line", place.line}, {"column", place.column}}; }

SourcePlace place_in(const Json& json) { return {json.at("file"), json.at("line"), json.at("column")}; }

Json written(const ScoreReport& report) {
  Json obligations = Json::array();
  for (const Obligation& obligation : report.obligations) {
    Json& entry = obligations.emplace_back(placed(obligation.place));
    entry["claim"] = obligation.claim;
    entry["met"] = obligation.met;
  }
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    Json& entry = findings.emplace_back(placed(finding.place));
    entry["kind"] = finding.name();
    entry["weight"] = weight_name(finding.weight());
    entry["message"] = finding.message;
    entry["detail"] = finding.detail;
  }
  Json theorems = Json::array();
  for (const Established& theorem : report.theorems) {
    Json& entry = theorems.emplace_back(placed(theorem.place));
    entry["statement"] = theorem.statement;
    entry["conditional"] = theorem.is_conditional;
  }
  Json claims = Json::array();
  for (const Mark& mark : report.marks) {
    Json& entry = claims.emplace_back(placed(mark.place));
    entry["name"] = mark.name;
    entry["statement"] = mark.statement;
    entry["points"] = mark.points;
    entry["met"] = mark.is_met;
    entry["in_task"] = mark.is_set;
  }
  Json file{{"name", report.name},
            {"status", status_name(report.status())},
            {"seconds", report.seconds},
            {"claims", std::move(claims)},
            {"theorems", std::move(theorems)},
            {"findings", std::move(findings)},
            {"obligations", std::move(obligations)}};
  if (!report.outcomes_html.empty()) file["html"] = report.outcomes_html;
  return file;
}

ScoreReport read(const Json& json) {
  ScoreReport report{.name = json.at("name"), .seconds = json.at("seconds"), .outcomes_html = json.value("html", "")};
  for (const Json& entry : json.at("obligations"))
    report.obligations.push_back({place_in(entry), entry.at("claim"), entry.at("met")});
  for (const Json& entry : json.at("theorems"))
    report.theorems.push_back({place_in(entry), entry.at("statement"), entry.at("conditional")});
  for (const Json& entry : json.at("claims")) {
    report.marks.push_back({entry.at("name"), place_in(entry), entry.at("statement"), entry.at("points"),
                            entry.at("met"), entry.at("in_task")});
  }
  for (const Json& entry : json.at("findings")) {
    const auto name = std::ranges::find(kFindingNames, entry.at("kind").get<std::string>());
    const auto kind =
        name == kFindingNames.end() ? FindingKind::Error : static_cast<FindingKind>(name - kFindingNames.begin());
    report.findings.push_back({kind, place_in(entry), entry.at("message"), entry.at("detail")});
  }
  return report;
}

}  // namespace

std::string scores_as_json(std::span<const ScoreReport> reports) {
  Json summary;
  for (const ScoreStatus status :
       {ScoreStatus::Passed, ScoreStatus::Conditional, ScoreStatus::Failed, ScoreStatus::Empty})
    summary[std::string(status_name(status))] = std::ranges::count(reports, status, &ScoreReport::status);
  Json files = Json::array();
  const MarkTable table(reports);
  summary["points"] = table.most_points;
  for (const MarkTable::Row& row : table.rows) files.emplace_back(written(*row.report))["points"] = row.points;
  const Json all{{"summary", std::move(summary)}, {"files", std::move(files)}};
  return all.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::optional<std::vector<ScoreReport>> scores_from_json(std::string_view text) {
  try {
    const Json all = Json::parse(text);
    std::vector<ScoreReport> reports;
    for (const Json& file : all.at("files")) reports.push_back(read(file));
    return reports;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace doppio

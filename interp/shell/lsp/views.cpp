#include "shell/lsp/views.h"

#include "report/check_html.h"
#include "report/check_json.h"
#include "report/check_text.h"
#include "report/html.h"

namespace doppio::lsp {
namespace {

constexpr std::size_t kMostFindings = 500;

Json diagnostic_of_problem(Documents& documents, const Document& document, const Problem& problem) {
  const Diagnostic& diagnostic = problem.diagnostic;
  const bool is_elsewhere = diagnostic.span.file && diagnostic.span.file != problem.shown.file;
  const std::string message = (is_elsewhere ? location_of(diagnostic.span) + ": " : "") + diagnostic.message +
                              (diagnostic.hint.empty() ? "" : "\n" + diagnostic.hint);
  Json described{{"range", range_json(document.lines, stretch_of(problem.shown))},
                 {"severity", index_of(diagnostic.severity) + 1},
                 {"source", "doppio"},
                 {"message", message}};
  if (const Json place = is_elsewhere ? documents.location(diagnostic.span) : Json(); !place.is_null())
    described["relatedInformation"].push_back({{"location", place}, {"message", diagnostic.message}});
  return described;
}

// The failures come first, so that they are the last to be left out.
std::vector<Finding> foremost(const std::vector<Finding>& all) {
  std::vector<Finding> findings;
  for (const Weight weight : {Weight::Failure, Weight::Trust, Weight::Note}) {
    for (const Finding& finding : all) {
      if (finding.weight() == weight && findings.size() < kMostFindings) findings.push_back(finding);
    }
  }
  return findings;
}

}  // namespace

std::optional<Stretch> stretch_at(const Document& document, const SourcePlace& place) {
  if (place.file != document.path || place.line == 0) return std::nullopt;
  const std::string& text = document.text;
  std::size_t begin = document.lines.offset_of({place.line - 1, 0});
  if (begin == 0 && text.starts_with("\xEF\xBB\xBF")) begin = 3;
  const std::size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
  for (std::size_t column = 1; begin < end && (column < place.column || continues_character(text[begin])); ++begin)
    column += continues_character(text[begin]) ? 0 : 1;
  return Stretch{begin, end};
}

Json diagnostic_of(const Document& document, const Finding& finding) {
  const std::optional<Stretch> here = stretch_at(document, finding.place);
  const Weight weight = finding.weight();
  std::string message = here || finding.place.file.empty() ? "" : finding.place.text() + ": ";
  message += (weight == Weight::Trust ? "on trust: " : "") + finding.message + "\n" + finding.detail;
  message.erase(message.find_last_not_of('\n') + 1);
  const Severity severity = weight == Weight::Failure ? Severity::Error
                            : weight == Weight::Trust ? Severity::Warning
                                                      : Severity::Note;
  return {{"range", range_json(document.lines, here.value_or(Stretch()))},
          {"severity", index_of(severity) + 1},
          {"source", "doppio check"},
          {"code", finding.name()},
          {"message", message}};
}

Json diagnostics_of(Documents& documents, Document& document) {
  Json diagnostics = Json::array();
  HashSet<std::string> messages;
  for (const Problem& problem : documents.analysis_of(document).problems()) {
    diagnostics.push_back(diagnostic_of_problem(documents, document, problem));
    messages.insert(problem.diagnostic.message);
  }
  if (!document.derived.report) return diagnostics;
  for (const Finding& finding : foremost(document.derived.report->findings)) {
    const bool is_note_elsewhere = finding.weight() == Weight::Note && finding.place.file != document.path;
    if (!is_note_elsewhere && !messages.contains(finding.message))
      diagnostics.push_back(diagnostic_of(document, finding));
  }
  return diagnostics;
}

Json inlay_hints(const Document& document, Stretch wanted) {
  Json hints = Json::array();
  for (const Result& result : document.derived.results) {
    if (result.summary.empty() || !wanted.touches({result.command.end, result.command.end})) continue;
    hints.push_back({{"position", position_json(document.lines, result.command.end)},
                     {"label", result.summary},
                     {"tooltip", result.output},
                     {"paddingLeft", true}});
  }
  return hints;
}

Json result_json(const Document& document, const Result& result) {
  return {{"range", range_json(document.lines, result.command)},
          {"output", result.output},
          {"summary", result.summary},
          {"status", result.status},
          {"html", result.html},
          {"why", result.why}};
}

Json report_json(const Document& document) {
  ScoreReport report = *document.derived.report;
  const std::size_t finding_count = report.findings.size();
  const std::size_t obligation_count = report.obligations.size();
  const ScoreStatus status = report.status();
  const std::string text = describe_score(report, false);
  report.findings = foremost(report.findings);
  report.obligations.clear();
  report.outcomes_html.clear();
  Json all = Json::parse(scores_as_json({&report, 1}));
  Json data = std::move(all["files"][0]);
  for (const char* list : {"claims", "theorems", "findings"}) {
    for (Json& entry : data[list]) {
      if (const std::optional<Stretch> here = stretch_at(document, {entry["file"], entry["line"], entry["column"]}))
        entry["range"] = range_json(document.lines, *here);
    }
  }
  constexpr std::size_t kLongestText = 1 << 18;
  data.erase("seconds");
  data["status"] = status_name(status);
  data["mostPoints"] = all["summary"]["points"];
  data["obligations"] = obligation_count;
  data["omittedFindings"] = finding_count - report.findings.size();
  data["text"] = text.substr(0, kLongestText);
  return data;
}

std::string report_page(const Document& document) {
  std::string body;
  for (const Result& result : document.derived.results) {
    if (!result.html.starts_with("<article") && !result.summary.empty()) body += preformatted_html(result.output);
    body += result.html;
  }
  if (!document.derived.report) return page_html(document.path, body.empty() ? "<p>There are no results.</p>\n" : body);
  ScoreReport report = *document.derived.report;
  if (report.outcomes_html.empty()) report.outcomes_html = std::move(body);
  return scores_as_html({&report, 1});
}

}  // namespace doppio::lsp

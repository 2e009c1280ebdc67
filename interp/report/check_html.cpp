#include "report/check_html.h"

#include <fmt/core.h>

#include "report/check_text.h"
#include "report/html.h"
#include "report/markup.h"

namespace doppio {
namespace {

std::string status_html(const ScoreReport& report) {
  const std::string_view name = status_name(report.status());
  return report.status() == ScoreStatus::Empty ? std::string(name)
                                               : badge_html(name, report.status() == ScoreStatus::Passed);
}

std::string overview_html(std::span<const ScoreReport> reports) {
  std::string out =
      "<table><thead><tr><th>file</th><th>status</th><th>obligations</th><th>failures</th><th>on "
      "trust</th></tr></thead><tbody>\n";
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const ScoreReport& report = reports[i];
    out += fmt::format("<tr><td><a href=\"#file{}\">{}</a></td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n", i,
                       escape_markup(report.name), status_html(report), report.obligations.size(),
                       report.count(Weight::Failure), report.count(Weight::Trust));
  }
  return out + "</tbody></table>\n";
}

std::string findings_html(const ScoreReport& report, Weight weight, std::string_view heading) {
  std::string items;
  for (const Finding& finding : report.findings) {
    if (finding.weight() != weight) continue;
    items += fmt::format("<li><span class=\"place\">{}</span> {}{}</li>\n",
                         escape_markup(finding.place.file.empty() ? "" : finding.place.text()),
                         escape_markup(finding.message), preformatted_html(finding.detail));
  }
  if (items.empty()) return {};
  return fmt::format("<details{}><summary>{}: {}</summary><ul>\n{}</ul></details>\n",
                     weight == Weight::Note ? "" : " open", heading, report.count(weight), items);
}

std::string obligations_html(const ScoreReport& report) {
  if (report.obligations.empty()) return {};
  std::string rows;
  for (const Obligation& obligation : report.obligations) {
    rows += fmt::format("<tr><td>{}</td><td class=\"place\">{}</td><td><code>{}</code></td></tr>\n",
                        badge_html(obligation.met ? "met" : "not met", obligation.met),
                        escape_markup(obligation.place.text()), escape_markup(obligation.claim));
  }
  return fmt::format("<details><summary>Obligations: {}</summary><figure><table>\n{}</table></figure></details>\n",
                     report.obligations.size(), rows);
}

}  // namespace

std::string scores_as_html(std::span<const ScoreReport> reports) {
  std::string body = fmt::format("<p>{}</p>\n{}", escape_markup(summarise_scores(reports)), overview_html(reports));
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const ScoreReport& report = reports[i];
    body += fmt::format("<section id=\"file{}\"><h2>{} {}</h2>\n", i, status_html(report), escape_markup(report.name)) +
            findings_html(report, Weight::Failure, "Failures") +
            findings_html(report, Weight::Trust, "Taken on trust") + findings_html(report, Weight::Note, "Notes") +
            obligations_html(report) + report.outcomes_html + "</section>\n";
  }
  return page_html("doppio check", body);
}

}  // namespace doppio

#include "report/check_html.h"

#include <fmt/format.h>

#include "report/check_text.h"
#include "report/html.h"
#include "report/mark_table.h"
#include "report/markup.h"

namespace doppio {
namespace {

std::string status_html(const ScoreReport& report) {
  const std::string_view name = status_name(report.status());
  if (report.status() == ScoreStatus::Conditional) return fmt::format("<span class=\"conditional\">{}</span>", name);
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

std::string marks_html(const MarkTable& table) {
  const std::vector<std::vector<std::string>> cells = table.cells();
  std::string out = "<figure><table><thead><tr>";
  for (const std::string& heading : cells[0]) out += fmt::format("<th>{}</th>", escape_markup(heading));
  out += "</tr></thead><tbody>\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const MarkTable::Row& row = table.rows[i];
    out += fmt::format("<tr><td><a href=\"#file{}\">{}</a></td><td>{}</td>", i, escape_markup(row.report->name),
                       status_html(*row.report));
    for (std::size_t claim = 0; claim < row.is_met.size(); ++claim)
      out += fmt::format("<td>{}</td>", badge_html(cells[i + 1][claim + 2], row.is_met[claim]));
    out += fmt::format("<td>{}</td></tr>\n", row.points);
  }
  return out + "</tbody></table></figure>\n";
}

std::string statements_html(const ScoreReport& report) {
  std::string items;
  for (const Mark& mark : report.marks) {
    items += fmt::format("<li>{} <code>claim [{}] {} .</code></li>\n",
                         badge_html(mark.is_met ? "met" : "not met", mark.is_met), escape_markup(mark.name),
                         escape_markup(mark.statement));
  }
  for (const Established& theorem : report.theorems) {
    items += fmt::format("<li>{}theorem <code>{} .</code></li>\n", theorem.is_conditional ? "conditional " : "",
                         escape_markup(theorem.statement));
  }
  return items.empty() ? items : fmt::format("<ul>\n{}</ul>\n", items);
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
  const MarkTable table(reports);
  std::string body = fmt::format("<p>{}</p>\n{}", escape_markup(summarise_scores(reports)),
                                 table.claims.empty() ? overview_html(reports) : marks_html(table));
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const ScoreReport& report = reports[i];
    body += fmt::format("<section id=\"file{}\"><h2>{} {}</h2>\n", i, status_html(report), escape_markup(report.name)) +
            statements_html(report) + findings_html(report, Weight::Failure, "Failures") +
            findings_html(report, Weight::Trust, "Taken on trust") + findings_html(report, Weight::Note, "Notes") +
            obligations_html(report) + report.outcomes_html + "</section>\n";
  }
  return page_html("doppio check", body);
}

}  // namespace doppio

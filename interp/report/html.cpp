#include "report/html.h"

#include <fmt/format.h>

#include "report/changes.h"
#include "report/condition_text.h"
#include "report/graphviz.h"
#include "report/markup.h"
#include "support/budget.h"

namespace doppio {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
)";

constexpr std::string_view kStyle = R"(:root { color-scheme: light dark; --line: #8885; --tint: #8881; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; }
h2 { font-size: 1.2rem; margin-top: 2.5rem; }
h3 { font-size: 1rem; margin: 0; }
code, pre { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; }
pre { margin: .3rem 0; padding: .4rem .6rem; background: var(--tint); border-radius: 4px; }
article { border: 1px solid var(--line); border-radius: 6px; padding: .8rem 1rem; margin: 1rem 0; }
article > details { margin-top: .6rem; }
summary { cursor: pointer; }
.place { opacity: .7; font-size: 13px; margin: .2rem 0; }
.good, .bad, .conditional { color: #fff; border-radius: 4px; padding: .05rem .45rem; font: bold 13px system-ui, sans-serif; white-space: nowrap; }
.good { background: #1a7f37; }
.bad { background: #b42318; }
.conditional { background: #9a6700; }
.tree .tree { margin-left: .3rem; padding-left: 1rem; border-left: 1px solid var(--line); }
.tree div.tree { padding-left: 1.9rem; }
.tree > pre { margin-left: 1rem; }
figure { margin: .8rem 0; overflow: auto; max-height: 90vh; }
img { display: block; max-width: 100%; }
label:has(:checked) + img { max-width: none; }
figcaption { font-weight: 600; margin-bottom: .3rem; }
table { border-collapse: collapse; }
th, td { border: 1px solid var(--line); padding: .2rem .6rem; text-align: left; vertical-align: top; overflow-wrap: normal; }
thead { background: var(--tint); }
tbody th { font-weight: normal; }
.chart > div { display: grid; row-gap: .7rem; min-width: 34rem; padding-bottom: .5rem; text-align: center;
  background: linear-gradient(90deg, #0000 calc(50% - 1px), var(--line) 0 calc(50% + 1px), #0000 0) 0 0 / var(--lane); }
.chart b { justify-self: center; padding: .1rem .7rem; border: 1px solid var(--line); border-radius: 4px; background: Canvas; }
.chart p { position: relative; margin: 0; padding: 0 .6rem .3rem; }
.chart p * { background: Canvas; }
.chart .own { border: 1px solid var(--line); border-radius: 4px; background: Canvas; padding: .1rem; margin: 0 .5rem; }
.chart .left, .chart .right { border-bottom: 2px solid; }
.chart .left::after, .chart .right::after { content: ""; position: absolute; bottom: -7px; border: 6px solid #0000; }
.chart .left::after { left: -7px; border-right: 10px solid; }
.chart .right::after { right: -7px; border-left: 10px solid; }
mark { background: #ffe066; color: #000; border-radius: 2px; }
)";

std::string code(std::string_view text) { return fmt::format("<code>{}</code>", escape_markup(text)); }

std::string figure(std::string_view kind, std::string_view caption, std::string_view content) {
  return fmt::format("<figure class=\"{}\"><figcaption>{}</figcaption>\n{}</figure>\n", kind, escape_markup(caption),
                     content);
}

// The root is unfolded, and so is the way to each case that is not closed.
void write_tree(const exhibit::Tree& tree, bool is_root, std::string& out) {
  budget::poll();
  const std::string label = code(tree.label) + (tree.is_closed ? "" : " " + badge_html("open", false));
  if (tree.branches.empty() && tree.note.empty()) {
    out += fmt::format("<div class=\"tree\">{}</div>\n", label);
    return;
  }
  out += fmt::format("<details class=\"tree\"{}><summary>{}</summary>{}\n", is_root || !tree.is_closed ? " open" : "",
                     label, preformatted_html(tree.note));
  for (const exhibit::Tree& branch : tree.branches) write_tree(branch, false, out);
  out += "</details>\n";
}

std::string html_of(const exhibit::Tree& tree) {
  std::string out;
  write_tree(tree, true, out);
  return out;
}

std::string html_of(const exhibit::Table& table) {
  std::string out = "<table><thead>";
  for (const std::vector<std::string>& row : table.rows) {
    const bool is_first = &row == &table.rows.front();
    out += "<tr>";
    for (const std::string& cell : row) {
      out += is_first                ? fmt::format("<th scope=\"col\">{}</th>", escape_markup(cell))
             : &cell == &row.front() ? fmt::format("<th scope=\"row\">{}</th>", code(cell))
                                     : fmt::format("<td>{}</td>", escape_markup(cell));
    }
    out += is_first ? "</tr></thead><tbody>\n" : "</tr>\n";
  }
  return figure("table", table.caption, out + "</tbody></table>");
}

std::string with_changes_marked(std::string_view before, std::string_view state) {
  std::string out;
  const char* done = state.data();
  for (const std::string_view part : changed_parts(before, state)) {
    out += fmt::format("{}<mark>{}</mark>", escape_markup({done, part.data()}), escape_markup(part));
    done = part.data() + part.size();
  }
  return out + escape_markup({done, state.data() + state.size()});
}

std::string html_of(const exhibit::Path& path) {
  std::string out = "<table><thead><tr><th></th><th>step</th><th>state</th></tr></thead><tbody>\n";
  for (std::size_t i = 0; i < path.steps.size(); ++i) {
    budget::poll();
    const exhibit::Path::Step& step = path.steps[i];
    out += fmt::format("<tr><th>{}</th><td>{}</td><td><code>{}</code></td></tr>\n", i, code(step.action),
                       i == 0 ? escape_markup(step.state) : with_changes_marked(path.steps[i - 1].state, step.state));
  }
  if (path.loop)
    out +=
        fmt::format("<tr><th></th><td>{}</td><td>back to {}, for ever</td></tr>\n", code(path.loop_action), *path.loop);
  return figure("path", path.caption, out + "</tbody></table>");
}

// Each party has two columns of a grid, with its line between them.
std::string html_of(const exhibit::Chart& chart) {
  std::string out = fmt::format("<div style=\"grid-template-columns: repeat({}, 1fr); --lane: calc(100% / {})\">\n",
                                2 * chart.parties.size(), chart.parties.size());
  for (const std::string& party : chart.parties)
    out += fmt::format("<b style=\"grid-column: span 2\">{}</b>", code(party));
  for (std::size_t i = 0; i < chart.events.size(); ++i) {
    const exhibit::Chart::Event& event = chart.events[i];
    const bool is_own = event.from == event.to;
    const std::size_t first = 2 * std::min(event.from, event.to) + (is_own ? 1 : 2);
    const std::size_t last = 2 * std::max(event.from, event.to) + (is_own ? 3 : 2);
    const char* direction = event.from < event.to ? "right" : "left";
    out += fmt::format("\n<p class=\"{}\" style=\"grid-area: {} / {} / auto / {}\"><span>{}</span>{}</p>",
                       is_own ? "own" : direction, i + 2, first, last, escape_markup(event.action),
                       event.message.empty() ? "" : "<br>" + code(event.message));
  }
  return figure("chart", chart.caption, out + "</div>");
}

// As an image, a picture can neither run nor restyle anything, whatever `dot` has written.
std::string html_of(const exhibit::Drawing& drawing) {
  const LaidOut layout = lay_out(drawing.dot);
  if (!layout.failure.empty()) {
    std::string content = fmt::format("<p>There is no picture. {}</p>", escape_markup(layout.failure));
    if (layout.lacks_dot) {
      content += fmt::format(R"(<details><summary>As DOT</summary><pre class="dot">{}</pre></details>)",
                             escape_markup(drawing.dot));
    }
    return figure("drawing", drawing.caption, content);
  }
  std::string address = "data:image/svg+xml,";
  for (const char byte : layout.svg) {
    const auto number = static_cast<unsigned char>(byte);
    const bool is_plain = std::isalnum(number) != 0 || contains(std::string_view(" ,-./:="), byte);
    address += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", number);
  }
  return figure("drawing", drawing.caption,
                fmt::format(R"(<label class="place"><input type="checkbox"> full size</label><img alt="{}" src="{}">)",
                            escape_markup(drawing.caption), address));
}

std::string verdict_html(Verdict verdict) {
  if (verdict != Verdict::Conditional) return badge_html(verdict_name(verdict), is_established(verdict));
  return fmt::format("<span class=\"conditional\">{}</span>", verdict_name(verdict));
}

}  // namespace

std::string badge_html(std::string_view word, bool is_good) {
  return fmt::format("<span class=\"{}\">{}</span>", is_good ? "good" : "bad", escape_markup(word));
}

std::string preformatted_html(std::string_view text) {
  return text.empty() ? "" : fmt::format("<pre>{}</pre>", escape_markup(text));
}

std::string outcome_html(const Outcome& outcome) {
  std::string out = fmt::format("<article><h3>{} {}</h3>\n<p class=\"place\">{}</p>\n", verdict_html(outcome.verdict),
                                code(outcome.claim), escape_markup(location_of(outcome.span)));
  for (const std::string& trusted : outcome.trusted)
    out += fmt::format("<p>Taken on trust: {}</p>\n", escape_markup(trusted));
  for (const SideCondition& proviso : outcome.provisos)
    out += fmt::format("<p>Provided that {}</p>\n", escape_markup(describe_proviso(proviso)));
  const exhibit::Exhibits exhibits = outcome.exhibits ? outcome.exhibits() : exhibit::Exhibits();
  for (const exhibit::Exhibit& shown : exhibits) out += std::visit([](const auto& one) { return html_of(one); }, shown);
  if (!outcome.detail.empty()) {
    out += fmt::format("<details{}><summary>As text</summary>{}</details>\n",
                       !is_established(outcome.verdict) || exhibits.empty() ? " open" : "",
                       preformatted_html(outcome.detail));
  }
  return out + "</article>\n";
}

std::string drawing_html(const exhibit::Drawing& drawing) { return html_of(drawing); }

std::string_view style_sheet() { return kStyle; }

std::string page_html(std::string_view title, std::string_view body) {
  return fmt::format("{0}<style>\n{3}</style>\n<title>{1}</title>\n<h1>{1}</h1>\n{2}</html>\n", kHead,
                     escape_markup(title), body, kStyle);
}

std::string page_of(const Outcome& outcome) {
  return page_html(outcome.span.file ? outcome.span.file->name : "doppio", outcome_html(outcome));
}

std::string page_of(const exhibit::Drawing& drawing) { return page_html("doppio", html_of(drawing)); }

}  // namespace doppio

#include "report/reduction_text.h"

#include <fmt/format.h>

#include "support/diagnostic.h"

namespace doppio {
namespace {

std::string state_label(StateName name) { return fmt::format("[state {}-{}]", name.nesting, name.number); }

}  // namespace

std::string describe_doubt(const Printer& printer, const Doubt& doubt) {
  const std::string term = quote(printer.term(doubt.term));
  switch (doubt.kind) {
    case Doubt::Kind::Comparison:
      return fmt::format("{} and {} were taken to differ, which is not known", term, quote(printer.term(doubt.other)));
    case Doubt::Kind::Condition: return fmt::format("the search took the undecided condition {} for false", term);
    default: return fmt::format("the search took {} as it stands; what it stands for may allow more steps", term);
  }
}

std::string describe_caveats(const Printer& printer, const Reduction& reduction) {
  constexpr std::size_t kShown = 3;
  std::string text;
  if (reduction.omitted_size > 0) {
    text += fmt::format(
        "-- note: the result has {:.3g} symbols, and only its start is shown; `set print limit off` shows all of it\n",
        reduction.omitted_size);
  }
  for (std::size_t i = 0; i < std::min(reduction.doubts.size(), kShown); ++i)
    text += "-- note: " + describe_doubt(printer, reduction.doubts[i]) + "\n";
  if (reduction.doubts.size() > kShown) text += "-- note: and more of the kind\n";
  return text;
}

void SearchPrinter::show_match(const SearchMatch& match) {
  console_.line("    " + printer_.substitution(match.bindings));
  if (match.shown) console_.line("    --> " + printer_.with_sort(match.shown));
}

void SearchPrinter::on_solution(const SearchSolution& solution) {
  console_.line(fmt::format("** Found {} {}\n-- target: {}", state_label(solution.name),
                            printer_.with_sort(solution.state), printer_.operand(solution.target)));
  for (const SearchMatch& match : solution.matches) show_match(match);
}

void SearchPrinter::on_guarded_step(const Axiom& transition, const SearchMatch& match) {
  console_.line("=> " + printer_.axiom(transition, "\n   "));
  show_match(match);
}

void SearchPrinter::on_end(SearchEnd end, std::size_t bound) {
  switch (end) {
    case SearchEnd::Exhausted: return console_.line("** No more possible transitions.");
    case SearchEnd::EnoughSolutions:
      return console_.line(fmt::format("-- found required number of solutions {}.", bound));
    case SearchEnd::DepthReached:
      return console_.line(fmt::format("-- reached to the specified search depth {}.", bound));
  }
}

void SearchPrinter::show_state(const Searcher& searcher, Searcher::Place place) {
  console_.line(state_label(place.graph->name(place.state)) + " " + printer_.with_sort(searcher.state(place)));
}

void SearchPrinter::show_path(const Searcher& searcher, Searcher::Place place, bool labels_only) {
  const SearchGraph& graph = *place.graph;
  std::vector<StateId> path{place.state};
  while (path.back() != StateId{}) path.push_back(graph.origins[index_of(path.back())].parent);
  for (auto state = path.rbegin(); state != path.rend(); ++state) {
    const Axiom* transition = graph.origins[index_of(*state)].transition;
    if (transition && labels_only)
      console_.line(fmt::format("[{}]", transition->labels.empty() ? "" : transition->labels[0].view()));
    if (labels_only) continue;
    if (transition) console_.line("  " + printer_.axiom(*transition, "\n     "));
    show_state(searcher, {&graph, *state});
  }
  if (const auto solution = graph.solutions.find(place.state); solution != graph.solutions.end() && !labels_only) {
    console_.line("    " + printer_.substitution(solution->second));
  }
}

void SearchPrinter::show_graph(const Searcher& searcher, const SearchGraph& graph) {
  auto arc = graph.arcs.begin();
  for (std::size_t index = 0; index < graph.states.size(); ++index) {
    const auto state = static_cast<StateId>(index);
    if (index > 0 && graph.name(state).number == 0) continue;  // Merged by `withStateEq`.
    show_state(searcher, {&graph, state});
    for (int number = 0; arc != graph.arcs.end() && arc->from == state; ++arc) {
      console_.line(fmt::format("  arc {} --> {}\n    {}", number++, state_label(graph.name(arc->to)),
                                printer_.axiom(*arc->transition, "\n       ")));
    }
  }
}

}  // namespace doppio

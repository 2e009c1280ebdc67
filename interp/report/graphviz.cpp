#include "report/graphviz.h"

#include <fmt/format.h>

#include "support/budget.h"

namespace doppio {

LaidOut lay_out(const std::string& dot) {
  using Fate = os::Filtered::Fate;
  constexpr std::ptrdiff_t kMostLines = 1500;  // A node or an edge has one.
  constexpr std::chrono::seconds kPatience{20};
  if (std::ranges::count(dot, '\n') > kMostLines)
    return {.failure = fmt::format("The graph has more than {} nodes and edges; `export dot` writes it.", kMostLines)};
  os::Filtered run = os::filter({"dot", "-Tsvg"}, dot, kPatience, [] { budget::poll(); });
  if (run.fate == Fate::NotStarted)
    return {.failure = fmt::format("Graphviz's `dot` could not be started: {}.", run.text), .lacks_dot = true};
  if (run.fate == Fate::TooSlow)
    return {.failure = fmt::format("Graphviz's `dot` took more than {} seconds.", kPatience.count())};
  if (run.text.empty()) return {.failure = "Graphviz's `dot` could not draw this graph."};
  return {std::move(run.text)};
}

}  // namespace doppio

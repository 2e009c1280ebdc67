// `show`.
#include <fmt/core.h>

#include <charconv>

#include "report/reduction_text.h"
#include "shell/command.h"
#include "shell/session.h"

namespace doppio {
namespace {

const Module& searched_module(Session& session, Span where) {
  if (!session.last_module || session.last_module->revision() != session.last_revision ||
      !session.searcher().last_graph()) {
    throw Error(where, "the last reduction made no search");
  }
  return *session.last_module;
}

// `k` or `d-k`.
StateName read_state_name(const Token& token) {
  const std::string_view text = token.view();
  StateName name;
  std::from_chars_result read = std::from_chars(text.begin(), text.end(), name.number);
  if (read.ec == std::errc() && read.ptr != text.end() && *read.ptr == '-') {
    name.nesting = name.number;
    read = std::from_chars(read.ptr + 1, text.end(), name.number);
  }
  if (read.ec != std::errc() || read.ptr != text.end())
    throw Error(token.span, "expected the number of a state, such as `3` or `0-3`");
  return name;
}

void show_path(Session& session, const Tokens& words) {
  const Module& module = searched_module(session, span_of(words));
  const std::optional<Searcher::Place> place = session.searcher().find(read_state_name(words.back()));
  if (!place) throw Error(words.back().span, fmt::format("the last search has no state {}", words.back().view()));
  SearchPrinter(session.console(), module)
      .show_path(session.searcher(), *place, words.size() > 2 && words[1].is("labels"));
}

void show_graph(Session& session, const Tokens& words) {
  const Module& module = searched_module(session, span_of(words));
  const SearchGraph& graph = *session.searcher().last_graph();
  if (graph.arcs.size() > SearchGraph::kMostArcs) {
    throw Error(span_of(words), fmt::format("only a graph of at most {} arcs can be shown", SearchGraph::kMostArcs));
  }
  SearchPrinter(session.console(), module).show_graph(session.searcher(), graph);
}

void show(Session& session, Reader& reader, const Token& keyword) {
  const Tokens words = reader.line();
  if (!words.empty() && words[0].is("path")) return show_path(session, words);
  if (!words.empty() && words[0].is("sch")) return show_graph(session, words);
  throw Error(keyword.span, "expected `path` or `sch graph` after this");
}

}  // namespace

std::span<const Command> show_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"show sh", "show path [labels] STATE | show sch graph", "Shows a path, or the graph, of the last search.", show},
  });
  return kCommands;
}

}  // namespace doppio

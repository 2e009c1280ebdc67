// Graphs for Graphviz. Labels are plain text, whatever characters they hold.
#pragma once

#include "explore/searcher.h"
#include "syntax/printer.h"

namespace doppio {

struct Picture {
  struct Node {
    std::string label;
    bool is_initial = false;
    bool is_marked = false;              // On a trace, a solution of a search, or a terminal node.
    std::optional<std::size_t> group{};  // The compound node that it is in.
  };
  struct Group {
    std::string label;
    std::optional<std::size_t> group{};
  };
  enum class Line { Single, Double, Solid, Marked };
  struct Edge {
    std::size_t from;
    std::size_t to;
    std::string label;
    Line line = Line::Single;
  };

  std::string title;
  std::vector<Node> nodes{};
  std::vector<Edge> edges{};
  std::vector<Group> groups{};
};

// Edges that differ only in their labels are drawn as one.
std::string to_dot(const Picture& picture);
Picture picture_of_search(const Printer& printer, const Searcher& searcher, const SearchGraph& graph);

}  // namespace doppio

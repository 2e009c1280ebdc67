#include "report/picture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace doppio {
namespace {

// Graphviz gives a meaning to a backslash and to `&`, even between quotes. It refuses a string of more than 16 KB, and
// a node that is too wide, so a long line is broken, and a long text is a sum of strings.
std::string dot_string(std::string_view text) {
  std::string out = "\"";
  constexpr std::size_t kLongest = 2000;
  for (std::size_t in_line = 0, in_string = 0; const char byte : text) {
    in_line = byte == '\n' ? 0 : in_line + 1;
    if (++in_string > kLongest && !continues_character(byte)) {
      out += in_line > kLongest / 2 ? "\\n\" + \"" : "\" + \"";
      in_line = in_string = 0;
    }
    if (byte == '\n') {
      out += "\\n";
    } else if (byte == '&') {
      out += "&amp;";
    } else {
      if (byte == '"' || byte == '\\') out += '\\';
      out += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    }
  }
  return out + '"';
}

void write_group(const Picture& picture, std::optional<std::size_t> group, const std::string& indent,
                 std::string& out) {
  budget::poll();
  for (std::size_t i = 0; i < picture.nodes.size(); ++i) {
    const Picture::Node& node = picture.nodes[i];
    if (node.group != group) continue;
    out += fmt::format("{}n{} [label={}{}{}];\n", indent, i, dot_string(node.label),
                       node.is_initial ? ", peripheries=2" : "", node.is_marked ? ", color=red" : "");
  }
  for (std::size_t i = 0; i < picture.groups.size(); ++i) {
    if (picture.groups[i].group != group) continue;
    out += fmt::format("{0}subgraph cluster{1} {{\n{0}  label={2};\n", indent, i, dot_string(picture.groups[i].label));
    write_group(picture, i, indent + "  ", out);
    out += indent + "}\n";
  }
}

std::string_view style_of(Picture::Line line) {
  switch (line) {
    case Picture::Line::Double: return ", color=\"black:invis:black\"";
    case Picture::Line::Solid: return ", penwidth=3";
    case Picture::Line::Marked: return ", color=red, penwidth=2";
    default: return "";
  }
}

}  // namespace

std::string to_dot(const Picture& picture) {
  std::string out =
      fmt::format("digraph {{\n  label={};\n  node [shape=box, style=rounded];\n", dot_string(picture.title));
  write_group(picture, std::nullopt, "  ", out);
  std::map<std::tuple<std::size_t, std::size_t, Picture::Line>, std::vector<std::string>> labels;
  for (const Picture::Edge& edge : picture.edges) add_unique(labels[{edge.from, edge.to, edge.line}], edge.label);
  for (const auto& [ends, names] : labels) {
    const auto& [from, to, line] = ends;
    out += fmt::format("  n{} -> n{} [label={}{}];\n", from, to, dot_string(fmt::to_string(fmt::join(names, ", "))),
                       style_of(line));
  }
  return out + "}\n";
}

Picture picture_of_search(const Printer& printer, const Searcher& searcher, const SearchGraph& graph) {
  Picture picture{"the last search"};
  for (std::size_t i = 0; i < graph.states.size(); ++i) {
    const auto state = static_cast<StateId>(i);
    picture.nodes.push_back({printer.term(searcher.state({&graph, state})), i == 0, graph.solutions.contains(state)});
  }
  for (const SearchGraph::Arc& arc : graph.arcs) {
    const std::vector<Name>& labels = arc.transition->labels;
    const bool is_named = !labels.empty() && !labels[0].view().starts_with(':');
    picture.edges.push_back({index_of(arc.from), index_of(arc.to), is_named ? labels[0].str() : ""});
  }
  return picture;
}

}  // namespace doppio

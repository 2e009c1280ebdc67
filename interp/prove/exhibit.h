// What a result can show beside its text, on a page. All strings are plain text, whatever characters they hold.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace doppio::exhibit {

// A proof, or a case of one.
struct Tree {
  std::string label;
  std::string note{};  // Any number of lines, shown when it is unfolded.
  bool is_closed = true;
  std::vector<Tree> branches{};
};

// The first row and the first column are headings.
struct Table {
  std::string caption;
  std::vector<std::vector<std::string>> rows{};
};

// States in order. The page marks what each step changes.
struct Path {
  struct Step {
    std::string action;  // What led to the state.
    std::string state;
  };
  std::string caption;
  std::vector<Step> steps{};
  std::optional<std::size_t> loop{};  // The step that follows the last one, for ever,
  std::string loop_action{};          // and what leads back to it.
};

// A message sequence chart.
struct Chart {
  struct Event {
    std::string action;
    std::string message;   // Empty for a step that sends none.
    std::size_t from = 0;  // These two index `parties`.
    std::size_t to = 0;
  };
  std::string caption;
  std::vector<std::string> parties{};
  std::vector<Event> events{};
};

struct Drawing {
  std::string caption;
  std::string dot;  // From `to_dot`.
};

using Exhibit = std::variant<Tree, Table, Path, Chart, Drawing>;
using Exhibits = std::vector<Exhibit>;

}  // namespace doppio::exhibit

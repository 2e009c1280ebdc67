// Lays a graph out with Graphviz's `dot`, which is looked for on the `PATH` and started with no shell.
#pragma once

#include <string>

namespace doppio {

struct LaidOut {
  std::string svg{};
  std::string failure{};   // Why there is no picture, as a sentence.
  bool lacks_dot = false;  // The graph is not at fault, so another program may lay it out.
};

LaidOut lay_out(const std::string& dot);

}  // namespace doppio

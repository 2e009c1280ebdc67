// Lays a graph out with Graphviz's `dot`, which is looked for on the `PATH` and started with no shell.
#pragma once

#include <string>

namespace doppio {

struct Layout {
  std::string svg{};
  std::string failure{};  // Why there is no picture, as a sentence.
};

Layout lay_out(const std::string& dot);

}  // namespace doppio

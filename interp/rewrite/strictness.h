// Which lazy arguments can be evaluated before the call, because every path evaluates them and none looks at them
// first. It holds as long as every conditional is decided, which an optimistic program checks as it runs.
#pragma once

#include <cstdint>
#include <vector>

namespace doppio {

class Program;

// Masks of argument positions, by symbol.
struct Strictness {
  std::vector<std::uint64_t> strict;
  std::vector<std::uint64_t> observed;
  bool any_observed = false;
};

Strictness analyse_strictness(Program& program);

}  // namespace doppio

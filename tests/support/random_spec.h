// Random well-formed specifications and terms, with subsorts, overloading, equational attributes, conditions,
// strategies and transitions. They terminate, because each function recurses on a part of its first argument and
// otherwise calls earlier ones; they are confluent, because cases are disjoint and bags are folded commutatively.
#pragma once

#include <string>
#include <vector>

namespace doppio::testing {

struct RandomSpec {
  std::string module;  // Defines and selects M.
  std::vector<std::string> terms;
  std::vector<std::string> start_states;  // The states that each reaches are finitely many.

  // A file that reduces each term, and makes two searches from each start state.
  [[nodiscard]] std::string script() const;
};

// With `partial`, some cases are left out and some constants are unknown, so that terms get stuck or ill sorted.
RandomSpec random_spec(unsigned seed, bool partial);

}  // namespace doppio::testing

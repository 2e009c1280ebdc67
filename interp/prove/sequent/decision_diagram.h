// Sets of valuations of variables with a few values each, as reduced and ordered decision diagrams.
// Invariant: equal sets have the same number, and variables grow along every path.
#pragma once

#include <deque>
#include <vector>

#include "support/containers.h"

namespace doppio::sequent {

enum class Set : std::uint32_t { Empty, Full };
enum class Variable : std::uint32_t { None = ~std::uint32_t{0} };
constexpr std::size_t kMostValues = 64;

// The variable has one of the values whose bits are set.
struct Restriction {
  Variable variable;
  std::size_t value_count;
  std::uint64_t values;
};
// In the order of the variables.
using Cube = std::vector<Restriction>;
bool is_within(const Cube& narrow, const Cube& wide);

class DecisionDiagrams {
 public:
  Set of(const Restriction& restriction, Set rest = Set::Full);
  Set of(const Cube& cube);
  Set choose(Set condition, Set then, Set otherwise);
  Set both(Set a, Set b) { return choose(a, b, Set::Empty); }
  Set either(Set a, Set b) { return choose(a, Set::Full, b); }
  Set complement(Set set) { return choose(set, Set::Empty, Set::Full); }
  bool includes(Set wide, Set narrow) { return choose(wide, Set::Empty, narrow) == Set::Empty; }
  Set intersection(std::vector<Set> sets);

  // A set, often much smaller, that agrees with `set` inside the cube.
  Set given(Set set, const Cube& cube);
  // Renames variables, keeping their order, and quantifies away those that become `None`.
  Set project(Set set, FunctionRef<Variable(Variable)> rename);
  // Visits disjoint cubes that make up the set, while `visit` says true.
  bool for_each_cube(Set set, FunctionRef<bool(const Cube&)> visit) const;

 private:
  using Children = std::vector<Set>;
  using Memo = HashMap<Set, Set>;
  struct Node {
    Variable variable = Variable::None;
    Children children{};
  };

  [[nodiscard]] const Node& node(Set set) const { return nodes_[index_of(set)]; }
  Set make(Variable variable, Children children);
  Set given(Set set, const Cube& cube, Memo& memo);
  Set project(Set set, FunctionRef<Variable(Variable)> rename, Memo& memo);
  bool extend(Cube& cube, Set set, FunctionRef<bool(const Cube&)> visit) const;

  std::deque<Node> nodes_{Node{}, Node{}};
  HashMap<std::pair<Variable, Children>, Set> known_;
  HashMap<std::tuple<Set, Set, Set>, Set> choices_;
};

}  // namespace doppio::sequent

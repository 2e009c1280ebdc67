// Random fair transition systems and formulas, and their truth by the textbook tableau: every assignment to the
// temporal subformulas, in every state, with cycles found by transitive closure.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace doppio::testing {

struct RandomSystem {
  enum class Mark { None, Just, Compassionate };
  struct Label {
    Mark mark;
    bool per_process;
  };
  struct Edge {
    unsigned from, to, label, process;
  };
  static constexpr unsigned kProcesses = 2;

  RandomSystem(std::mt19937& random, bool with_fairness, bool with_processes);
  // The module K, with the states `st(s0, all)` and so on, the predicates `a` and `b`, and `at(S, s0)`.
  [[nodiscard]] std::string text() const;

  unsigned states;
  std::vector<Label> labels;
  std::vector<Edge> edges;
  std::vector<unsigned> truths;  // Of each state: bit 0 for `a`, bit 1 for `b`.
};

struct RandomFormula {
  std::string connective;  // As it is written, or the name of a predicate.
  std::vector<RandomFormula> parts{};

  static RandomFormula draw(std::mt19937& random, unsigned size, bool with_quantifiers);
  [[nodiscard]] std::string text() const;
};

// Whether the formula holds on all fair paths from the first state.
bool holds_by_tableau(const RandomSystem& system, const RandomFormula& formula);

}  // namespace doppio::testing

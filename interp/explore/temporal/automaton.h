// The tableau of a path formula: a Büchi automaton with its acceptance marks on the moves (Couvreur, 1999).
// It is built only for the states and the truth values that a search meets.
// Invariant: a run is accepted exactly when it stays among recurrent states and no mark is postponed for ever.
#pragma once

#include <deque>

#include "explore/temporal/formula.h"

namespace doppio::temporal {

// A set of formulas that the path from here on must satisfy. `Done` is the empty set.
enum class Obligations : std::uint32_t { Done };
// One bit for each eventuality that can arise again and again.
using Marks = std::uint32_t;

struct Move {
  Obligations to;
  Marks postponed;
};

class Automaton {
 public:
  // Throws an `Error` if the formula needs more marks than there are.
  Automaton(const Formulas& formulas, FormulaId formula);

  [[nodiscard]] Obligations start() const { return start_; }
  [[nodiscard]] bool is_recurrent(Obligations state) const { return states_[index_of(state)].is_recurrent; }
  // `holds` tells the truth of a state formula that is an assertion or a quantifier, possibly negated.
  // It is asked only what matters. The result lasts as long as the automaton.
  std::span<const Move> moves(Obligations from, FunctionRef<bool(FormulaId)> holds);

 private:
  using Set = std::vector<FormulaId>;  // Sorted.
  // The questions that the expansions of one state have asked, as a tree with the moves at its leaves.
  struct Question {
    std::optional<FormulaId> literal{};
    std::array<Question*, 2> answers{};
    std::vector<Move> moves{};
  };
  struct State {
    Set formulas;
    bool is_recurrent;
    Question* first_question = nullptr;
  };
  class Expansion;

  void assign_marks(FormulaId formula, bool repeats, HashSet<std::pair<FormulaId, bool>>& seen);
  Obligations state_of(Set formulas);
  std::span<const Move> learn(Obligations from, FunctionRef<bool(FormulaId)> holds);

  const Formulas& formulas_;
  HashMap<FormulaId, Marks> marks_;
  std::deque<State> states_;
  HashMap<Set, Obligations> known_;
  std::deque<Question> questions_;
  Obligations start_ = Obligations::Done;
};

}  // namespace doppio::temporal

// Assertions over a step, as sets of valuations. An observation is a term that the equations leave open and whose
// sort has a few values; it is a variable for each of the three states of a step.
// Invariant: in every model, a step satisfies an assertion exactly when its valuation is in the assertion's set.
// Some valuations may belong to no step; the laws rule out part of those.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "prove/graph_argument.h"
#include "prove/sequent/decision_diagram.h"

namespace doppio::sequent {

// The variables for the state before a step, after the system has moved, and after the environment has.
// The last is the first state of the next step.
using StepStates = std::array<Expr, 3>;

// The term has one of `values`, and none of `excluded`.
struct Fact {
  Expr term;
  Exprs values;
  Exprs excluded;
  friend bool operator==(const Fact&, const Fact&) = default;
};

class Observations {
 public:
  Observations(const Module& module, GraphArgument& argument, StepStates states);

  DecisionDiagrams& sets() { return sets_; }
  Set meaning(const Expr& assertion);
  // Sets that hold of every step: equal states agree on all observations made so far.
  std::vector<Set> laws_of_equality();
  // Another: it leaves out what the solver finds contradictory among comparisons and calls that are stuck.
  Set laws_of_data();

  // What a set of steps says about their first state; and about their last, as the first state of the next step.
  Set first_states(Set steps);
  Set next_states(Set steps);
  [[nodiscard]] std::vector<Fact> facts(const Cube& cube) const;

 private:
  // A set for each value of a sort.
  using Cases = std::vector<Set>;
  struct Observation {
    Expr term;  // If it is about one state, that is the first.
    Exprs values;
    std::size_t state_count;
    std::size_t place;  // In the order of the variables.
    std::vector<Variable> variables{};
  };

  // Empty if there are too many, or if they are not known.
  const Exprs& values_of(const Expr& term);
  Cases cases(const Expr& term, const Exprs& values);
  Cases analyse(const Expr& term, const Exprs& values);
  std::optional<Set> connective(const Expr& term);
  std::optional<Set> equality(const Expr& a, const Expr& b);
  std::optional<Cases> split_argument(const Expr& term, const Exprs& values);
  Cases branch(const Expr& term, const Expr& conditional, const Exprs& values);
  [[nodiscard]] Variable variable_for(std::size_t number, std::size_t state) const;
  [[nodiscard]] std::size_t number_of(Variable variable) const;
  std::size_t place_for(const Expr& term);
  Cases observe(const Expr& term, const Exprs& values);
  [[nodiscard]] bool is_plain(const Expr& term) const;
  [[nodiscard]] bool equates_states(const Expr& term) const;
  [[nodiscard]] Expr term_of(Variable variable) const;
  Set consistent(std::span<const Variable> variables, Exprs& assumed, std::size_t& questions_left);

  const Signature& signature_;
  GraphArgument& argument_;
  temporal::Logic logic_;
  StepStates states_;
  Exprs truth_values_;
  DecisionDiagrams sets_;
  std::deque<Observation> observations_;
  HashMap<Expr, std::size_t> numbers_;
  HashMap<std::size_t, std::size_t> number_at_;
  HashMap<Expr, std::size_t> next_places_;
  std::size_t group_count_ = 0;
  HashMap<Expr, Cases> known_;
  std::map<SortId, Exprs> values_;
  std::size_t depth_ = 0;
};

}  // namespace doppio::sequent

// CTL* model checking on explicit states, under the fairness of the rules.
// An outermost quantifier is searched on the fly. An inner one is an assertion to the formula around it, and is
// settled when it is first asked for (Emerson and Lei, 1987).
#pragma once

#include "explore/temporal/state_space.h"
#include "rewrite/engine.h"

namespace doppio::temporal {

// A `Path` as terms, with the path formula that it satisfies.
struct Trace {
  FormulaId formula = FormulaId::True;
  bool continues = false;  // It starts where the trace before it ends.
  Exprs states{};
  std::vector<Action> actions{};
  std::optional<std::size_t> loop{};
};

struct StateGraph {
  struct Edge {
    std::size_t from;
    std::size_t to;
    Action action;
  };
  Exprs states;
  std::vector<Edge> edges;
};

struct CheckResult {
  std::optional<bool> holds;  // Nothing if there is an obstacle.
  std::optional<Obstacle> obstacle;
  std::vector<Trace> traces;  // Witnesses if the formula holds, and otherwise counterexamples.
  std::size_t states = 0;
  StateGraph graph;  // What was explored; empty if that is more than `kMostPicturedStates`.
};
constexpr std::size_t kMostPicturedStates = 1000;

// `formula` is a state formula. The result refers to the subject's rules.
CheckResult model_check(Engine& engine, const StateSpace::Subject& subject, const Expr& start, FormulaId formula);

}  // namespace doppio::temporal

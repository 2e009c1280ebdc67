// What a deductive method has found, as plain data.
#pragma once

#include "explore/temporal/model_checker.h"
#include "prove/temporal/abstraction.h"
#include "prove/verdict.h"

namespace doppio::temporal {

// A path of the system itself that violates the claim, for some start state and values of the parameters.
struct Refutation {
  ModulePtr module;  // It has a constant for each element of a loose sort that is needed.
  Case values;
  Formulas formulas;
  CheckResult result;
};

// A rule, and the process if one is singled out.
struct StepName {
  std::string label;
  Exprs process{};
};

struct Sketch {
  struct Node {
    std::string name;
    Region region;
    bool is_initial = false;
  };
  struct Edge {
    std::size_t from;
    std::size_t to;
    StepName step;
  };
  std::vector<Node> nodes;
  std::vector<Edge> edges;

  [[nodiscard]] std::vector<Region> regions() const;
};

struct FailedCondition {
  enum class Kind {
    Start,      // No node takes the states that the claim starts from.
    Assertion,  // The node does not imply what the formula needs.
    Step,       // A step leaves the node for none of its targets.
    Enabled,    // A helpful rule is not enabled.
    Drop,       // An edge that was to be dropped can be taken.
    RankRises,
    RankStays,
  };
  Kind kind;
  std::string node{};
  StepName step{};
  std::string target{};
  Expr assertion{};
  Answer answer{};
  Expr before{};  // In the counter-model, if there is one.
  Expr after{};
  Case values{};                             // Of the parameters, and of the terms that no equation defines.
  std::string_view edge_keyword = "single";  // Of the edges that the rule has at the node.
  std::vector<std::string> reached{};        // The nodes that hold of `after`.
};

// Why a temporal claim is left unsettled, where the reason is none of the solver's.
struct Impasse {
  enum class Kind {
    UnrunnableRule,    // `subject` is not executable.
    StepsAreActions,   // No rule applies to a state, and actions such as `subject` lead on.
    BranchingFormula,  // Deduction is needed, and the formula is not linear.
    NoStartState,
    // With these, a fair path is left.
    SplitLimit,
    UndecidedPath,
    NoTerminalNode,
    NotAccepted,  // By the clause `subject`.
    FormulaMayFail,
  };
  Kind kind;
  std::string subject{};
};

struct Deduction {
  Verdict verdict = Verdict::Unknown;
  ModulePtr module{};    // What the terms here belong to.
  TheoremPtr theorem{};  // If it is established.
  std::optional<Impasse> impasse{};
  Reasons reasons{};  // Why the kernel gave no theorem, or too weak a one, for an argument that is complete.
  std::optional<std::size_t> conditions{};
  std::optional<std::size_t> splits{};
  std::vector<FailedCondition> failures{};
  // A fair path that is left: its edges lead from each node to the next, and the last perhaps back.
  std::optional<Sketch> path{};
  Expr real_start{};  // If set, a start state from which the system is certain to follow that path.
  std::optional<Refutation> refutation{};
  Sketch graph{};
  std::vector<std::string> used{};
};

StepName name_of(const SymbolicSystem& system, const Demand& demand);
StepName name_of(Abstraction& graph, ActionId action);
Sketch sketch_of(Abstraction& graph, const Path& path);
// Asks the question, and counts it. If it is not proved, adds `condition` to the failures with what the solver found.
bool discharge(SymbolicSystem& system, const Situation& situation, const Expr& goal, FailedCondition condition,
               Deduction& deduction);
// `term` with the values that a counter-model gives.
Expr in_model(SymbolicSystem& system, const Case& model, const Expr& term);
// Settles the verdict from what the deduction holds. One that is not proved may still be refuted by a search.
// If its conditions hold, every reachable state is in one of `regions`.
void finish(SymbolicSystem& system, const std::vector<Region>& regions, Deduction& deduction);

}  // namespace doppio::temporal

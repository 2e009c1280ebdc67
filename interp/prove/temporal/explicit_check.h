// Model checking on explicit states, as far as the reading of the module lets the engine be believed: on values.
//
// The engine leaves a call that only a model can settle as it stands, and a pattern or `_==_` then takes it for one
// more value. So the search stops at the first such call that it evaluates. The one exception is a *name*, a constant
// of a sort that has room for further elements. A counterexample may choose the model in which all names differ. A
// proof holds in that model alone, and says so if anything tells the names apart.
#pragma once

#include "explore/temporal/model_checker.h"
#include "prove/graph_argument.h"
#include "prove/verdict.h"

namespace doppio::temporal {

// A claim about one start state, with no parameters.
struct GroundClaim {
  const RuleFairness& fairness;
  const Formulas& formulas;
  Expr state;  // The variable that assertions speak of.
  Expr start;
  FormulaId formula;  // A state formula.
};

struct ExplicitCheck {
  Verdict verdict = Verdict::Unknown;
  CheckResult result{};
  TheoremPtr theorem{};
  // If the formula holds: the sorts of which terms were taken to differ that a model may make equal.
  std::vector<const Sort*> taken_as_free{};
  Reasons reasons{};  // Why a search that came to its end settles nothing.
};

// `argument` is about the claim's module.
ExplicitCheck check_explicitly(GraphArgument& argument, const GroundClaim& claim, std::size_t most_states);

}  // namespace doppio::temporal

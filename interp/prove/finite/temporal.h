// CTL* model checking of a finite instance, state by state. A step is an enabled action that changes some observation.
#pragma once

#include "explore/temporal/model_checker.h"
#include "logic/term_pool.h"
#include "solve/answer.h"

namespace doppio::solve {
class Obligations;
}

namespace doppio::solve::finite {

class FiniteInstance;

struct InstanceClaim {
  const temporal::Formulas& formulas;
  Expr state;                   // The variable that assertions speak of.
  temporal::FormulaId formula;  // A state formula. It is checked for all values of its other variables.
  bool is_fair;                 // Whether no action, with its arguments, can stay enabled for ever and not be taken.
  std::size_t most_states;
};

struct InstanceCheck {
  // Of the first start for which the formula is not true, or else of the last. It counts the states of all.
  temporal::CheckResult result{};
  temporal::Formulas formulas{};  // With the values of the variables.
  Case values{};                  // What the model has chosen there.
  std::size_t starts = 0;
  std::shared_ptr<std::deque<temporal::LabelledRule>> actions = std::make_shared<std::deque<temporal::LabelledRule>>();
};

// The instance has to watch these.
logic::Ids assertions_of(Obligations& obligations, const InstanceClaim& claim);
InstanceCheck model_check(FiniteInstance& instance, const InstanceClaim& claim);

}  // namespace doppio::solve::finite

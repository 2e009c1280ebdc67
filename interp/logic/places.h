// The places in a state where a transition rule can apply: at the top, below it, or on a part of a collection.
#pragma once

#include "module/module.h"

namespace doppio::logic {

class Reading;

// Every step of the rule is an instance of one of these in which the condition holds.
struct Step {
  std::string name;  // The label of the rule, or the name of the action.
  Expr before;
  Expr after;
  Expr condition{};             // Null if there is none.
  const Axiom* rule = nullptr;  // Null for an action.
  friend bool operator==(const Step&, const Step&) = default;
};

struct Steps {
  std::vector<Step> steps;
  // The rules whose places in a state cannot be listed. If there is one, `steps` proves nothing about all steps.
  std::vector<const Axiom*> uncovered{};
  friend bool operator==(const Steps&, const Steps&) = default;
};

// One step for each rule and each place in a state of sort `state`. The steps keep the variables of their rules.
// `start` is a term that runs start from, if there is one.
Steps rule_steps(const Reading& reading, const Sort* state, const Expr& start = {});
std::vector<const Axiom*> rules_of(const Module& module);
// The label of a rule, or `line N` if it has none.
std::string rule_name(const Axiom& rule);

}  // namespace doppio::logic

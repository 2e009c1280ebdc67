// The transitions of a module, and what their labels say of fairness: `[enter :just]`, `[take :compassionate(I)]`.
// A mark belongs to the label before it, and so to every rule with that label.
#pragma once

#include "explore/temporal/structure.h"
#include "module/module.h"

namespace doppio::temporal {

struct FairLabel {
  std::string name;
  Strength strength;
  std::size_t arity;  // It is one condition for each choice of so many values.
};

struct LabelledRule {
  struct Share {
    std::size_t label;  // Among the fair labels.
    Exprs process;      // The variables of the rule that choose the condition.
  };
  const Axiom* axiom;
  std::vector<std::string> names;  // Its labels that are not marks, or else `#N`, for the Nth rule.
  std::vector<Share> shares;
};

class RuleFairness {
 public:
  // Throws an `Error` at a mark that is malformed or that disagrees with another.
  explicit RuleFairness(const Module& module);

  // In the order of the text.
  [[nodiscard]] const std::vector<LabelledRule>& rules() const { return rules_; }
  [[nodiscard]] const std::vector<FairLabel>& labels() const { return labels_; }
  [[nodiscard]] const LabelledRule& rule(const Axiom* axiom) const;

 private:
  void read_labels(const Axiom& axiom);
  void share(LabelledRule& rule, const std::string& name, Strength strength, Exprs process);

  std::vector<LabelledRule> rules_;
  std::vector<FairLabel> labels_;
};

}  // namespace doppio::temporal

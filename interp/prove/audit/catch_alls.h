// An equation meant for "all other values" also fires on an arbitrary constant, which may stand for a value that an
// equation before it takes. `:is` likewise answers for the constant and not for its values. The solver does neither,
// so it is asked to confirm each `true` that went through such a step.
#pragma once

#include "prove/audit/passage.h"
#include "prove/audit/score_report.h"
#include "prove/cover/generators.h"
#include "rewrite/engine.h"

namespace doppio::audit {

class CatchAllAudit {
 public:
  explicit CatchAllAudit(Engine& engine) : engine_(engine) {}

  // An obligation that holds, while its block is still as it was.
  void add(const Passage& passage, const Generators& generators, bool has_doubts);
  void judge(std::span<const Passage> passages, std::vector<Finding>& findings) const;

 private:
  struct Unconfirmed {
    Span span;
    std::string term;  // Its spelling.
    std::string step;
    std::string counter_example;  // Empty if the solver found none.
  };

  // Of the modules that `module` includes.
  std::vector<const Axiom*> suspects_in(const ModulePtr& module);
  // In words; empty if the reduction makes no such step.
  struct Step {
    std::string description;  // Empty if no step is suspect.
    bool counts_only_if_refuted = false;
  };
  Step suspect_step(const Passage& passage);

  Engine& engine_;
  HashMap<const Module*, std::vector<const Axiom*>> suspects_;  // The passages keep the modules alive.
  std::vector<Unconfirmed> unconfirmed_;
};

}  // namespace doppio::audit

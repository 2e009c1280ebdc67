// Derived rules: the small certificates that join the judgements of subgoals. The kernel checks each.
#pragma once

#include "kernel/kernel.h"

namespace doppio::solve {

using kernel::Judgement;
using kernel::Judgements;
using logic::Id;
using logic::Ids;
using logic::Replacements;

class Inference {
 public:
  Inference(const logic::Reading& reading, kernel::Kernel& kernel) : terms_(reading.terms()), kernel_(kernel) {}

  // A new leaf that nobody can write, of the sort of `like`.
  Id fresh(Id like, logic::Shape shape = logic::Shape::Unknown);
  // A new unknown for each variable of `term`, in the order of `TermPool::leaves`.
  Replacements unknowns_for(Id term);

  // The goal from `false`: it marks a gap in whatever comes to rest on it.
  Judgement assume(Id goal);
  // From `premise implies goal` and `not premise implies goal`.
  Judgement by_cases(Id premise, Id goal, const Judgement& if_so, const Judgement& if_not);
  // From the same goal under the hypothesis `pivot`, and under its negation.
  Judgement resolve(Id pivot, const Judgement& if_so, const Judgement& if_not);
  // From the same goal under the hypothesis that `named[0]` is each case of `sort`, whose parts are the rest of
  // `named`.
  Judgement split(SortId sort, const Ids& named, const Judgements& cases);
  // The conjunction of one or more judgements without variables.
  Judgement conjoin(const Judgements& parts);
  // The instance, or its conjunct `part`. It holds for all values of the variables that are left.
  Judgement specialise(const Judgement& general, const Replacements& values, std::optional<std::size_t> part = {});
  // `formula`, from its instance on the new `unknowns`.
  Judgement generalise(Id formula, const Replacements& unknowns, Judgement instance);

 private:
  logic::TermPool& terms_;
  kernel::Kernel& kernel_;
  std::size_t count_ = 0;
};

// Adds to `bindings` if `term` is an instance of `pattern` as it is written.
bool match(const logic::Values& values, Id pattern, Id term, Replacements& bindings);

}  // namespace doppio::solve

#include "solve/proof_log.h"

namespace doppio::solve {

StepId ProofLog::instance(StepId general, const Replacements& values) {
  std::vector<Id> pairs;
  for (const Replacement& value : values) pairs.insert(pairs.end(), {value.from, value.to});
  return add(kernel::Rule::Instance, std::array{general}, pairs);
}

StepId ProofLog::chain(StepId first, StepId second) {
  if (first == StepId::Reflexivity) return second;
  return second == StepId::Reflexivity ? first : add(kernel::Rule::Chain, std::array{first, second}, {});
}

StepId ProofLog::restate(Id left, Id right, StepId known) {
  return known == StepId::Reflexivity ? known : add(kernel::Rule::Restate, std::array{known}, std::array{left, right});
}

std::vector<std::size_t> ProofLog::decisions(std::span<const StepId> steps) {
  std::vector<std::size_t> found;
  ++visit_;
  for (std::vector<StepId> pending(steps.begin(), steps.end()); !pending.empty();) {
    const StepId next = pending.back();
    pending.pop_back();
    if (visits_[index_of(next)] >= visit_) continue;
    visits_[index_of(next)] = visit_;
    const kernel::Certificate::Step step = certificate[next];
    if (step.rule == kernel::Rule::Assume && step.index > 0) add_unique(found, std::size_t{step.index} - 1);
    pending.insert(pending.end(), step.premises.begin(), step.premises.end());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace doppio::solve

// Writes the steps of a certificate as the search takes them.
#pragma once

#include "kernel/certificate.h"

namespace doppio::solve {

using namespace logic;
using kernel::StepId;

class ProofLog {
 public:
  // One that does not record gives `Reflexivity` for every step.
  explicit ProofLog(bool records) : records_(records) {}

  StepId add(kernel::Rule rule, std::span<const StepId> premises, std::span<const Id> terms, std::size_t index = 0) {
    if (!records_) return StepId::Reflexivity;
    const bool is_decision = rule == kernel::Rule::Assume && index > 0;
    const bool has_decisions = is_decision || std::ranges::any_of(premises, [&](StepId premise) {
                                 return visits_[index_of(premise)] != kHasNoDecisions;
                               });
    visits_.push_back(has_decisions ? 0 : kHasNoDecisions);
    return certificate.add({rule, static_cast<std::uint32_t>(index), premises, terms});
  }
  StepId assume(Id formula) { return add(kernel::Rule::Assume, {}, std::array{formula}); }
  // The same, as the decision of that number.
  StepId decide(Id literal, std::size_t decision) {
    return add(kernel::Rule::Assume, {}, std::array{literal}, decision + 1);
  }
  StepId instance(StepId general, const Replacements& values);
  StepId chain(StepId first, StepId second);
  // That `left` equals `right`, from the same formula stated in another way.
  StepId restate(Id left, Id right, StepId known);
  // That `after` holds, from `holds` of `before` and from `equal`, that `before` equals `after`.
  StepId transport(Id before, Id after, StepId holds, StepId equal) {
    return chain(restate(after, before, equal), holds);
  }

  // The decisions that the steps rest on, in ascending order.
  std::vector<std::size_t> decisions(std::span<const StepId> steps);

  kernel::Certificate certificate;

 private:
  static constexpr std::uint32_t kHasNoDecisions = std::numeric_limits<std::uint32_t>::max();
  bool records_;
  std::vector<std::uint32_t> visits_{kHasNoDecisions};  // For each step, the last call of `decisions` that came to it.
  std::uint32_t visit_ = 0;
};

}  // namespace doppio::solve

#include "kernel/certificate.h"

#include <cassert>

namespace doppio::kernel {

StepId Certificate::add(const Step& step) {
  premises_.insert(premises_.end(), step.premises.begin(), step.premises.end());
  terms_.insert(terms_.end(), step.terms.begin(), step.terms.end());
  entries_.push_back(
      {step.rule, step.index, static_cast<std::uint32_t>(premises_.size()), static_cast<std::uint32_t>(terms_.size())});
  return static_cast<StepId>(entries_.size() - 1);
}

Certificate::Step Certificate::operator[](StepId id) const {
  assert(id != StepId::Reflexivity && index_of(id) < entries_.size());
  const Entry& before = entries_[index_of(id) - 1];
  const Entry& entry = entries_[index_of(id)];
  return {entry.rule, entry.index,
          std::span(premises_).subspan(before.premises_end, entry.premises_end - before.premises_end),
          std::span(terms_).subspan(before.terms_end, entry.terms_end - before.terms_end)};
}

}  // namespace doppio::kernel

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

StepId Certificate::trim(std::size_t mark, StepId last) {
  assert(mark >= 1 && mark <= size());
  constexpr auto kNeeded = static_cast<StepId>(1);
  std::vector<StepId> names(size() - mark, StepId::Reflexivity);
  if (index_of(last) >= mark) names[index_of(last) - mark] = kNeeded;
  for (std::size_t index = size(); index-- > mark;) {
    if (names[index - mark] != kNeeded) continue;
    for (const StepId premise : (*this)[static_cast<StepId>(index)].premises) {
      if (index_of(premise) >= mark) names[index_of(premise) - mark] = kNeeded;
    }
  }
  const auto renamed = [&](StepId id) { return index_of(id) < mark ? id : names[index_of(id) - mark]; };
  // What is kept moves towards the front, so nothing is overwritten before it is read.
  Entry read = entries_[mark - 1];
  Entry written = read;
  std::size_t kept = mark;
  for (std::size_t index = mark; index < size(); ++index) {
    const Entry entry = entries_[index];
    if (names[index - mark] == kNeeded) {
      for (std::uint32_t i = read.premises_end; i < entry.premises_end; ++i)
        premises_[written.premises_end++] = renamed(premises_[i]);
      for (std::uint32_t i = read.terms_end; i < entry.terms_end; ++i) terms_[written.terms_end++] = terms_[i];
      names[index - mark] = static_cast<StepId>(kept);
      entries_[kept++] = {entry.rule, entry.index, written.premises_end, written.terms_end};
    }
    read = entry;
  }
  entries_.resize(kept);
  premises_.resize(written.premises_end);
  terms_.resize(written.terms_end);
  return renamed(last);
}

}  // namespace doppio::kernel

#include "rewrite/profile.h"

namespace doppio {

Profile::Entry& Profile::charge(const Axiom& axiom) {
  const auto [place, is_new] = places_.try_emplace(&axiom, entries_.size());
  if (is_new) entries_.push_back({&axiom});
  Entry& entry = entries_[place->second];
  const Clock::time_point now = Clock::now();
  entry.seconds += std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  return entry;
}

std::vector<Profile::Entry> Profile::entries() const {
  std::vector<Entry> merged;
  HashMap<std::pair<const SourceFile*, std::uint32_t>, std::size_t> places;
  for (const Entry& entry : entries_) {
    const Span span = entry.axiom->span;
    const auto [place, is_new] = places.try_emplace({span.file, span.begin}, merged.size());
    if (is_new || !span.file) {
      merged.push_back(entry);
      continue;
    }
    Entry& total = merged[place->second];
    total.rewrites += entry.rewrites;
    total.conditions += entry.conditions;
    total.seconds += entry.seconds;
    if (total.axiom->derived) total.axiom = entry.axiom;
  }
  std::ranges::stable_sort(merged, std::greater<>(), &Entry::seconds);
  return merged;
}

double Profile::seconds_since_last_event() const { return std::chrono::duration<double>(Clock::now() - last_).count(); }

}  // namespace doppio

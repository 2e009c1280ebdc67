#include "kernel/store.h"

#include <fmt/format.h>

#include "kernel/kernel.h"

namespace doppio::kernel {

std::vector<Hypothesis> Store::lemmas(const logic::Reading& reading) const {
  std::vector<Hypothesis> found;
  std::size_t count = 0;
  for (const TheoremPtr& theorem : theorems_) {
    const auto* lemma = std::get_if<Implication>(&theorem->statement());
    if (!lemma) continue;
    ++count;
    if (theorem->holds_in(reading))
      found.push_back({fmt::format("lemma {}", count), lemma->goal, variables_of(lemma->goal), theorem});
  }
  return found;
}

std::vector<TheoremPtr> Store::invariants(const logic::Reading& reading, const logic::System& system) const {
  std::vector<TheoremPtr> found = theorems_;
  std::erase_if(found, [&](const TheoremPtr& theorem) { return !is_invariant_of(*theorem, reading, system); });
  return found;
}

}  // namespace doppio::kernel

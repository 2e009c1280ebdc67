// The theorems of a session, for later proofs in their modules and in importers that read those in the same way.
#pragma once

#include "kernel/theorem.h"

namespace doppio::kernel {

class Store {
 public:
  void add(const TheoremPtr& theorem) { theorems_.push_back(theorem); }

  // Named `lemma 1`, `lemma 2` and so on, in the order in which they were added.
  [[nodiscard]] std::vector<Hypothesis> lemmas(const logic::Reading& reading) const;
  [[nodiscard]] std::vector<TheoremPtr> invariants(const logic::Reading& reading, const logic::System& system) const;

 private:
  std::vector<TheoremPtr> theorems_;
};

}  // namespace doppio::kernel

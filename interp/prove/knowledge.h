// What has been proved in a session: `session.state<Knowledge>()`. The theorems are in the kernel's store. This adds
// the proofs as a reader sees them, for a proof score that has to begin with its lemmas.
#pragma once

#include "kernel/store.h"
#include "solve/answer.h"

namespace doppio {

struct Verification;

class Knowledge {
 public:
  void add(const TheoremPtr& theorem, std::shared_ptr<const Verification> proof) {
    store_.add(theorem);
    proofs_.emplace(theorem.get(), std::move(proof));
  }
  [[nodiscard]] const kernel::Store& theorems() const { return store_; }
  [[nodiscard]] const std::shared_ptr<const Verification>& proof_of(const TheoremPtr& theorem) const {
    return proofs_.at(theorem.get());
  }

 private:
  kernel::Store store_;
  HashMap<const kernel::Theorem*, std::shared_ptr<const Verification>> proofs_;
};

}  // namespace doppio

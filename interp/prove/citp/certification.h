// What a closed tree of goals is worth. The tactics are only advice: a sentence is proved if the kernel says so.
#pragma once

#include "prove/citp/evaluator.h"
#include "prove/verdict.h"

namespace doppio::citp {

struct Certification {
  std::vector<TheoremPtr> theorems;  // For each sentence; null if the kernel was not convinced of it.
  std::vector<SideCondition> provisos;
  Reasons refuted;    // The side conditions that are false.
  Reasons obstacles;  // Other reasons why there is no theorem.
  Caveats caveats;
  bool is_by_hand = true;  // The solver has only confirmed the steps of the tactics.

  [[nodiscard]] bool is_faulty() const;
  [[nodiscard]] Verdict verdict() const;
};

// Gives the theorems with which side conditions may be shown.
using LemmaSource = FunctionRef<std::vector<Hypothesis>(const logic::Reading&)>;

// A script proves many goals in one module, so what is known of its side conditions is kept from one to the next.
class Certifier {
 public:
  Certification certify(const Tools& tools, const Goal& root, const Axioms& sentences, LemmaSource lemmas);

 private:
  std::unique_ptr<Solver> solver_;
  std::vector<std::uint64_t> revisions_;  // Of its module and all that it imports.
  std::size_t lemma_count_ = 0;
};

}  // namespace doppio::citp

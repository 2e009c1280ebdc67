// The requests about runs: `modelcheck`, diagrams and sequents. An invariant that one of them establishes is added to
// `knowledge`.
#pragma once

#include "prove/sequent/sequent.h"
#include "prove/temporal/diagram.h"
#include "prove/temporal/explicit_check.h"

namespace doppio::api {

struct TemporalResult {
  Verdict verdict = Verdict::Unknown;
  TheoremPtr theorem{};  // If it is established.
  // What the methods found. If there are both, the deduction took over where the search had to stop.
  std::optional<temporal::ExplicitCheck> search{};
  std::optional<temporal::Deduction> deduction{};
  // Why no method was tried, or why the last did not end.
  std::optional<temporal::Impasse> impasse{};
  Reasons reasons{};
};

// The limit is on states or on splits, whichever the method has. The claim gains formulas.
TemporalResult modelcheck(temporal::Claim& claim, std::optional<std::size_t> limit, Engine& engine,
                          Knowledge& knowledge);

// The claim's formula is linear, and the diagrams are well formed.
struct DiagramRequest {
  temporal::DiagramKind kind;
  std::vector<temporal::Diagram> diagrams{};      // Unless it is a fairness diagram,
  std::vector<temporal::RefinementStep> steps{};  // which has these.
  std::vector<temporal::Demand> demands{};        // The conditions of fairness that they name.
  Exprs parameters{};                             // Their variables.
};
TemporalResult diagram(const temporal::Claim& claim, const DiagramRequest& request, Engine& engine,
                       Knowledge& knowledge);

struct SequentResult {
  Verdict verdict = Verdict::Unknown;
  sequent::SequentProof proof{};
};
SequentResult prove(const sequent::Sequent& sequent, Engine& engine);

}  // namespace doppio::api

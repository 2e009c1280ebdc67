// Collects what a proof score does as it runs, and then looks for the proof that it is meant to be.
#pragma once

#include "prove/audit/claim.h"
#include "prove/audit/options.h"
#include "prove/audit/searches.h"
#include "prove/audit/survey.h"
#include "prove/verdict.h"
#include "rewrite/engine.h"
#include "support/diagnostic.h"

namespace doppio::audit {

class Audit {
 public:
  Audit(Engine& engine, ScoreReport& report, Options options)
      : engine_(engine),
        report_(report),
        options_(options),
        searches_(engine, report.findings),
        searches_seen_(engine.machine().side_effects) {}

  void add_diagnostic(const Diagnostic& diagnostic);
  // It may run the reduction again, so nobody should be listening to searches. `explain` says why it is not `true`.
  void add_reduction(Passage passage, const Reduction& reduction, FunctionRef<std::string()> explain);
  // It replaces an earlier outcome at the same place.
  void add_outcome(const Outcome& outcome);
  void add_claim(Claim claim);
  // `command` has ended a file before the block at `block`.
  void add_unread(Span command, Span block);

  // Once the score has run: reports the outcomes of its proving commands.
  void list_obligations();
  // Then: marks its claims, and reports on its blocks.
  void judge();
  // Puts the findings in order, and leaves out those that only follow from an error.
  void tidy();

  [[nodiscard]] std::vector<Outcome>& outcomes() { return outcomes_; }

 private:
  void check_freshness(const Passage& passage, const Generators& generators);
  void watch(Passage& passage, const Reduction& reduction, const Generators& generators);
  void add_steps(const Passage& search, const Generators& generators, std::span<const SeenSearch> seen);

  Engine& engine_;
  ScoreReport& report_;
  Options options_;
  SharedGenerators generators_;
  Surveyor surveyor_;
  SearchAudit searches_;
  std::uint64_t searches_seen_;
  std::deque<Passage> passages_;
  std::vector<Outcome> outcomes_;
  std::vector<Claim> claims_;
};

}  // namespace doppio::audit

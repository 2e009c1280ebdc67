// Collects what a proof score does as it runs, and then judges it.
#pragma once

#include "prove/audit/catch_alls.h"
#include "prove/audit/searches.h"
#include "prove/verdict.h"
#include "rewrite/engine.h"
#include "solve/answer.h"
#include "support/diagnostic.h"

namespace doppio::audit {

class Audit {
 public:
  // Puts a side condition into the words of a finding.
  using Wording = std::string (*)(const SideCondition&);

  Audit(Engine& engine, ScoreReport& report, Wording describe)
      : engine_(engine),
        report_(report),
        describe_(describe),
        searches_(engine, report.findings),
        catch_alls_(engine),
        searches_seen_(engine.machine().side_effects) {}

  void add_diagnostic(const Diagnostic& diagnostic);
  // It may run the reduction again, so nobody should be listening to searches.
  void add_reduction(const ModulePtr& module, const Expr& term, const Reduction& reduction, Span span);
  // It replaces an earlier outcome at the same place.
  void add_outcome(const Outcome& outcome);

  // Once the score has run: reports the outcomes of its proving commands.
  void list_obligations();
  // Then: reports on the side conditions of its reductions.
  void judge();

 private:
  void add_obligation(const Passage& passage, const Expr& result);
  void check_freshness(const Passage& passage, const Generators& generators);
  void add_provisos(const SourcePlace& place, std::span<const SideCondition> provisos);

  Engine& engine_;
  ScoreReport& report_;
  Wording describe_;
  SharedGenerators generators_;
  SearchAudit searches_;
  CatchAllAudit catch_alls_;
  std::uint64_t searches_seen_;
  std::vector<Passage> passages_;
  std::vector<Outcome> outcomes_;
};

}  // namespace doppio::audit

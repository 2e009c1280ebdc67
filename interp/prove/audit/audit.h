// Collects what a proof score does as it runs, and then judges it.
#pragma once

#include "prove/audit/passage.h"
#include "prove/audit/score_report.h"
#include "prove/verdict.h"
#include "rewrite/engine.h"
#include "support/diagnostic.h"

namespace doppio {

class Audit {
 public:
  Audit(Engine& engine, ScoreReport& report) : engine_(engine), report_(report) {}

  void add_diagnostic(const Diagnostic& diagnostic);
  void add_reduction(const ModulePtr& module, const Expr& term, const Reduction& reduction, Span span);
  // It replaces an earlier outcome at the same place.
  void add_outcome(const Outcome& outcome);

  // Once the score has run: reports the outcomes of its proving commands.
  void list_obligations();
  // Then: reports on the side conditions of its reductions.
  void judge();

 private:
  Engine& engine_;
  ScoreReport& report_;
  std::vector<Passage> passages_;
  std::vector<Outcome> outcomes_;
};

}  // namespace doppio

// Judges the reductions that search. A search matches where it would have to unify, and takes an undecided condition
// for false, so "there is no such step" from a state with arbitrary constants needs reasons that it does not check.
#pragma once

#include "prove/audit/passage.h"
#include "prove/audit/score_report.h"
#include "prove/audit/survey.h"
#include "prove/cover/state_cover.h"
#include "prove/search_watch.h"

namespace doppio::audit {

class SearchAudit {
 public:
  SearchAudit(Engine& engine, std::vector<Finding>& findings) : engine_(engine), findings_(findings) {}

  // While the passage's block is still as it was. It gives the searches that the passage makes.
  std::vector<SeenSearch> add(const Passage& passage, const Generators& generators);
  // At the end: whether the one-step searches for each property, taken together, cover every rule. That is not asked
  // of those that are accounted for by an invariant.
  void judge_covers(Surveyor& surveyor, FunctionRef<bool(const Passage&)> is_accounted);

 private:
  struct Pool {
    std::string key;
    std::vector<const Passage*> passages;  // The obligations that need the cover.
    std::vector<StatePattern> patterns{};
  };
  using Pairs = std::vector<std::pair<Expr, Expr>>;

  void add_pattern(const Passage& passage, const Generators& generators, const SeenSearch& search,
                   const Pairs& distinct, bool is_needed);
  void judge(const Passage& passage, const Generators& generators, const SeenSearch& search);
  void report(const Passage& passage, FindingKind kind, std::string message, std::string detail = {});

  Engine& engine_;
  std::vector<Finding>& findings_;
  std::vector<Pool> pools_;
};

}  // namespace doppio::audit

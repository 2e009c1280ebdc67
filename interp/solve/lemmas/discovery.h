// Proves a claim by induction together with the lemmas that it needs. A failed attempt suggests conjectures, which are
// tested and then wait their turn, the smallest first. Each one that is proved has those that asked for it tried again.
#pragma once

#include "solve/lemmas/generaliser.h"
#include "solve/lemmas/induction_attempt.h"
#include "solve/lemmas/missing_rules.h"

namespace doppio::solve {

class Discovery {
 public:
  // The premises of the problem must have no unknowns.
  Discovery(Prover& prover, const Problem& problem);
  ~Discovery();
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;

  // Goes on for that much more `TermPool::Work`. Nothing if the claim is not proved by then.
  std::optional<Attempt> run(std::uint64_t work);

 private:
  using Wishes = std::vector<std::pair<Id, std::size_t>>;  // Conjectures, with their costs.
  struct Conjecture {
    Wishes wishes{};  // What its last attempt suggested.
    std::size_t attempts = 0;
    std::size_t lemmas_known = 0;  // At its last attempt.
    std::size_t reach = 0;         // The size of right sides that has been looked at for it.
    std::vector<StuckCase> stuck{};
    std::optional<std::size_t> proved_at{};  // The number of lemmas that were known then.
    bool is_dropped = false;
  };
  struct Proved {
    std::size_t lemma;  // Among the prover's.
    std::vector<ProvedCase> cases;
  };

  Id next();
  void attempt(Id formula);
  void add_wishes(const StuckCase& stuck, std::size_t reach, Wishes& wishes);
  void speculate(Id formula);
  Expr written(Id formula);
  void record(Id formula, InductiveProof proof);
  CaseTree tree_of(const ProvedCase& proved);
  void write_out(std::size_t lemma);
  Attempt conclude();

  Prover& prover_;
  TermPool& terms_;
  const Problem& problem_;
  Id claim_;
  PathOrder order_;
  Tester tester_;
  LemmaLibrary library_;
  MissingRules missing_rules_;
  Generaliser generaliser_;
  std::unordered_map<Id, Conjecture> conjectures_;
  std::vector<Proved> proved_;
};

}  // namespace doppio::solve

// The rules that show side conditions. Invariant: no proof that is kept rests on the condition that it shows.
#include "kernel/kernel.h"

namespace doppio::kernel {

using namespace logic;
using Method = Condition::Method;

void Kernel::close(ConditionId id, Closure& closure) const {
  const Condition& condition = reading_.conditions()[id];
  if (condition.method == Method::Holds || !closure.basis.conditions.insert(id).second) return;
  if (const auto proof = proofs_.find(id); proof != proofs_.end()) return close(proof->second, closure);
  if (condition.implied_by && has_proof(*condition.implied_by)) return close(*condition.implied_by, closure);
  closure.unshown.push_back(id);
}

// Its hypotheses have their side conditions anew in this module, which may say more about their operators.
void Kernel::close(const TheoremPtr& theorem, Closure& closure) const {
  if (contains(closure.basis.theorems, theorem)) return;
  closure.basis.theorems.push_back(theorem);
  if (theorem->hypotheses_.empty()) return;
  for (const Equation* axiom : reading_.equations().axioms()) {
    if (contains(theorem->hypotheses_, axiom->written)) close(reading_.conditions().of_axiom(*axiom), closure);
  }
}

void Kernel::close(const Basis& basis, Closure& closure) const {
  closure.basis.terms.insert(basis.terms.begin(), basis.terms.end());
  for (const TheoremPtr& theorem : basis.theorems) close(theorem, closure);
  for (const ConditionId id : basis.conditions) close(id, closure);
  for (const SymbolId symbol : basis.unfolded) {
    if (!closure.basis.unfolded.insert(symbol).second) continue;
    for (const ConditionId id : reading_.conditions().of_unfolding(symbol)) close(id, closure);
  }
}

ConditionIds Kernel::unshown(ConditionId id) const {
  Closure closure;
  close(id, closure);
  return std::move(closure.unshown);
}

void Kernel::record(std::span<const ConditionId> shown, const Basis& basis) {
  require(!basis.is_in_free_model, "the proof holds in every model");
  Closure closure;
  close(basis, closure);
  const auto would_follow = [&](ConditionId id) {
    const std::optional<ConditionId> stronger = reading_.conditions()[id].implied_by;
    return contains(shown, id) || (stronger && !has_proof(id) && contains(shown, *stronger));
  };
  require(std::ranges::none_of(closure.basis.conditions, would_follow), "the proof does not rest on what it shows");
  for (const ConditionId id : shown) proofs_.emplace(id, basis);
}

void Kernel::show(ConditionId id, const Judgements& proofs) {
  const Condition& condition = reading_.conditions()[id];
  require(condition.method == Method::Obligations, "the condition is shown by its obligations");
  Basis basis;
  add_proofs(proofs, condition.obligations, basis);
  record(std::array{id}, basis);
}

void Kernel::show_termination(ConditionId id, std::span<const RankProof> rounds) {
  const Condition& condition = reading_.conditions()[id];
  require(condition.method == Method::Ranking, "the condition is shown by ranks");
  const Recursions& recursions = reading_.recursions();
  std::vector<RecursiveCall> calls = condition.recursion->calls;
  Basis basis;
  for (const RankProof& round : rounds) {
    require(recursions.is_ranking(*condition.recursion, round.ranking), "each operator has a rank");
    require(round.calls.size() == calls.size(), "there is a proof for each call");
    std::vector<RecursiveCall> left;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      add_proofs(round.calls[i].proofs, recursions.descent(calls[i], round.ranking, round.calls[i].lowers), basis);
      if (!round.calls[i].lowers) left.push_back(calls[i]);
    }
    calls = std::move(left);
  }
  require(reading_.conditions().passes_size_change(calls), "the other calls shrink an argument");
  record(std::array{id}, basis);
}

void Kernel::show_agreement(const OverlapList& together, std::span<const Judgements> proofs) {
  require(!together.empty() && proofs.size() == together.size(), "there are proofs for each overlap");
  const SymbolId symbol = terms_[together[0]->equation->lhs].symbol;
  const OverlapList all = reading_.overlaps().of(symbol);
  Basis basis;
  if (const std::optional<ConditionId> ends = reading_.conditions().termination(symbol)) basis.conditions.insert(*ends);
  ConditionIds shown;
  for (std::size_t i = 0; i < together.size(); ++i) {
    require(contains(all, together[i]), "the overlaps are those of one operator");
    add_proofs(proofs[i], reading_.conditions().critical_pairs(*together[i], together), basis);
    shown.push_back(reading_.conditions().of_overlap(*together[i]));
  }
  record(shown, basis);
}

void Kernel::show_model(ConditionId id, const Interpretation& interpretation, const Judgements& proofs) {
  const Condition& condition = reading_.conditions()[id];
  require(condition.method == Method::Model, "the condition is shown by a model");
  const std::optional<std::vector<Sequent>> obligations =
      model_obligations(reading_.equations(), condition.group, interpretation);
  require(obligations.has_value(), "the interpretation is well formed");
  Basis basis;
  add_proofs(proofs, *obligations, basis);
  // A lemma holds in the models of the hypotheses, and this is not yet known to be one.
  require(basis.theorems.empty(), "a model is checked without lemmas");
  basis.is_in_free_model = false;
  record(std::array{id}, basis);
}

}  // namespace doppio::kernel

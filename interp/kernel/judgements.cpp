// The rules that make judgements.
#include "kernel/kernel.h"

namespace doppio::kernel {

using namespace logic;

Judgement Kernel::check(const Certificate& certificate, StepId last, Id goal, std::span<const Judgement> judged) {
  require(terms_.is_boolean(goal) && !terms_[goal].has_variables, "the goal is a formula without variables");
  Basis basis;
  std::vector<Sequent> sequents;
  for (const Judgement& part : judged) {
    require(part.maker_ == this, "the judgements are about this module");
    sequents.push_back(part.sequent_);
    basis.add(part.basis_);
  }
  Ids hypotheses = check_refutation(reading_, arithmetic_, certificate, last, sequents, basis);
  hypotheses.erase(std::remove(hypotheses.begin(), hypotheses.end(), terms_.negate(goal)), hypotheses.end());
  return {*this, {std::move(hypotheses), goal}, std::move(basis)};
}

Judgement Kernel::trivial(Id goal) const {
  require(terms_.is_boolean(goal), "the goal is a formula");
  return {*this, {goal == Id::True ? Ids() : Ids{goal}, goal}, {}};
}

Judgement Kernel::axiom(const Equation& equation) const {
  Basis basis;
  use_axiom(reading_, equation, basis);
  return {*this, {{}, reading_.equations().formula(equation)}, std::move(basis)};
}

Judgement Kernel::projections(SymbolId pair) const {
  const Id law = law_of_projections(reading_.equations(), pair);
  Basis basis;
  basis.terms.insert(law);
  return {*this, {{}, law}, std::move(basis)};
}

Judgement Kernel::cut(const Judgement& lemma, const Judgement& main) const {
  require(lemma.maker_ == this && main.maker_ == this, "the judgements are about this module");
  if (!contains(main.sequent_.hypotheses, lemma.sequent_.goal)) return main;
  Judgement both = main;
  both.sequent_.hypotheses = lemma.sequent_.hypotheses;
  for (const Id hypothesis : main.sequent_.hypotheses) {
    if (hypothesis != lemma.sequent_.goal) add_unique(both.sequent_.hypotheses, hypothesis);
  }
  both.basis_.add(lemma.basis_);
  return both;
}

Judgement Kernel::recall(const TheoremPtr& lemma) const {
  const auto* implication = std::get_if<Implication>(&lemma->statement_);
  require(implication && lemma->holds_in(reading_), "the lemma holds in this module");
  Basis basis;
  basis.theorems.push_back(lemma);
  return {*this, {{}, terms_.intern(implication->goal, Shape::Variable)}, std::move(basis)};
}

void Kernel::add_proof(const Judgement& proof, const Sequent& obligation, Basis& basis) const {
  require(proof.maker_ == this && proof.sequent_.goal == obligation.goal, "the proof is of the obligation");
  for (const Id hypothesis : proof.sequent_.hypotheses)
    require(contains(obligation.hypotheses, hypothesis), "the proof assumes only what the obligation gives");
  basis.add(proof.basis_);
}

void Kernel::add_proofs(const Judgements& proofs, std::span<const Sequent> obligations, Basis& basis) const {
  require(proofs.size() == obligations.size(), "there is a proof for each obligation");
  for (std::size_t i = 0; i < proofs.size(); ++i) add_proof(proofs[i], obligations[i], basis);
}

}  // namespace doppio::kernel

// The rules that make judgements.
#include "kernel/kernel.h"

namespace doppio::kernel {

using namespace logic;

Judgement Kernel::check(const Certificate& certificate, StepId last, Id goal) {
  require(terms_.is_boolean(goal) && !terms_[goal].has_variables, "the goal is a formula without variables");
  Basis basis;
  Ids hypotheses = check_refutation(reading_, arithmetic_, certificate, last, basis);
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

Judgement Kernel::induct(const Induction& induction) const {
  const Values& values = reading_.values();
  const Id formula = induction.formula;
  const std::vector<Id> variables = terms_.leaves(formula, Shape::Variable);
  require(contains(variables, induction.variable), "the formula has the variable");
  std::vector<Id> arbitrary;
  std::span<const Id> unknowns = as_span(induction.unknowns);
  name_parts(terms_, formula, unknowns, arbitrary);
  Replacements others;
  std::vector<Id> cases;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (variables[i] == induction.variable) cases.push_back(arbitrary[i]);
    if (variables[i] != induction.variable) others.push_back({variables[i], arbitrary[i]});
  }
  Basis basis;
  for (const Induction::Expansion& expansion : induction.expansions) {
    const auto place = std::ranges::find_if(cases, [&](Id term) { return terms_.occurs(expansion.unknown, term); });
    require(place != cases.end() && terms_[expansion.unknown].shape == Shape::Unknown,
            "an unknown of a case is expanded");
    const SortId sort = terms_[expansion.unknown].sort;
    require(values.is_closed(sort), "the values of the sort are listed");
    basis.terms.insert(expansion.unknown);
    std::vector<Id> finer;
    std::span<const Id> parts = as_span(expansion.parts);
    for (const Id pattern : values.cases(sort)) {
      finer.push_back(terms_.replace(*place, {{expansion.unknown, name_parts(terms_, pattern, parts, arbitrary)}}));
      basis.terms.insert(pattern);
    }
    cases.insert(cases.erase(place), finer.begin(), finer.end());
  }
  require(cases.size() == induction.cases.size(), "there is a proof for each case");
  const auto at = [&](Id value) { return terms_.replace(formula, {{induction.variable, value}}); };
  Ids hypotheses;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [smaller, proof] = induction.cases[i];
    require(proof.maker_ == this && proof.sequent_.goal == terms_.replace(at(cases[i]), others),
            "the proof is of its case");
    Ids inductive;
    for (const Id value : smaller) {
      require(!terms_[value].has_variables && values.membership(value, terms_[induction.variable].sort) == Id::True &&
                  reading_.recursions().sizes().compare(value, cases[i]) == Size::Smaller,
              "a hypothesis is about a smaller value");
      inductive.insert(inductive.end(), {at(value), terms_.replace(at(value), others)});
    }
    for (const Id hypothesis : proof.sequent_.hypotheses) {
      if (!contains(inductive, hypothesis)) add_unique(hypotheses, hypothesis);
    }
    basis.add(proof.basis_);
  }
  for (const Id unknown : arbitrary) {
    const auto mentions_it = [&](Id term) { return terms_.occurs(unknown, term); };
    require(!mentions_it(formula) && std::ranges::none_of(hypotheses, mentions_it),
            "the unknowns of the cases are new");
  }
  return {*this, {std::move(hypotheses), formula}, std::move(basis)};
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

#include "prove/sequent/sequent.h"

#include <cassert>

#include "support/budget.h"

namespace doppio::sequent {
namespace {

using temporal::Connective;
using temporal::FormulaNode;
using Fault = SequentProof::Fault;

// The guarantee holds of a step if the rely held of all the steps before it.
struct Contract {
  std::string name;
  Set rely;
  Set guarantee;
};

class Prover {
 public:
  Prover(const Sequent& sequent, const ModulePtr& module, Engine& engine)
      : sequent_(sequent), argument_(module, engine), observations_(*module, argument_, sequent.states) {}

  // `lemmas` are the theorems of the sequents that it uses.
  SequentProof run(const std::vector<TheoremPtr>& lemmas) {
    proof_.fault = prove();
    if (proof_.fault != Fault::None) return std::move(proof_);
    for (const TheoremPtr& lemma : lemmas) argument_.assume(lemma);
    std::vector<logic::Root> roots;
    for (const Expr& term : sequent_.formulas.assertions()) roots.push_back({with_states(term), sequent_.span});
    Conclusion conclusion = argument_.conclude(kernel::Temporal{}, std::move(roots));
    proof_.theorem = std::move(conclusion.theorem);
    proof_.reasons = std::move(conclusion.reasons);
    if (!proof_.theorem) proof_.fault = Fault::Unfinished;
    return std::move(proof_);
  }

 private:
  Fault prove() {
    for (const FormulaId premise : sequent_.premises) {
      for (const FormulaId part : parts_of(sequent_, premise, {})) add_unique(known_, part);
    }
    assumed_ = known_;
    for (const LemmaUse& use : sequent_.lemmas) {
      proof_.subject = use.lemma->name;
      if (!apply(use)) return Fault::PremiseMissing;
    }
    const FormulaId goal = instance(sequent_.formulas, sequent_.goal, {});
    return sequent_.method == Sequent::Method::Execution ? run_against(goal) : compose(goal);
  }

  // Conjunctions come apart, so that the parts of a system can be told from each other.
  FormulaId assertion(const Expr& term) {
    budget::poll();
    if (has_builtin_head(term, Builtin::True)) return FormulaId::True;
    if (has_builtin_head(term, Builtin::False)) return FormulaId::False;
    if (!has_builtin_head(term, Builtin::And)) return formulas_.assertion(term);
    const FormulaId left = assertion(term.arg(0));
    return formulas_.both(left, assertion(term.arg(1)));
  }

  Expr with_states(const Expr& term) const {
    return replace_subterms(term, [&](const Expr& part) {
      for (std::size_t i = 0; i < sequent_.states.size(); ++i) {
        if (part == sequent_.written_states[i]) return sequent_.states[i];
      }
      return Expr();
    });
  }

  FormulaId instance(const Formulas& from, FormulaId formula, const Substitution& values) {
    budget::poll();
    const FormulaNode& node = from[formula];
    if (formula <= FormulaId::False) return formula;
    if (formula > negation(formula)) return negation(instance(from, negation(formula), values));
    if (node.connective == Connective::Holds)
      return assertion(argument_.simplify(with_states(substitute(from.assertions()[node.assertion], values))));
    const FormulaId left = instance(from, node.left, values);
    if (node.connective == Connective::Next) return formulas_.next(left);
    const FormulaId right = instance(from, node.right, values);
    return node.connective == Connective::And ? formulas_.both(left, right) : formulas_.until(left, right);
  }

  std::vector<FormulaId> parts_of(const Sequent& sequent, FormulaId formula, const Substitution& values) {
    return conjuncts(formulas_, instance(sequent.formulas, formula, values));
  }

  Set meaning(FormulaId formula) { return meaning_of(observations_, formulas_, formula); }

  // What the formulas say of every step; with `first`, of the first step.
  Set steps_of(const std::vector<FormulaId>& formulas, bool first) {
    std::vector<Set> parts;
    for (const FormulaId formula : formulas) {
      if (const std::optional<FormulaId> part = invariant_part(formulas_, formula)) parts.push_back(meaning(*part));
      if (first && !formulas_[formula].is_temporal) parts.push_back(meaning(formula));
    }
    return observations_.sets().intersection(std::move(parts));
  }

  bool follows(FormulaId formula) {
    if (contains(known_, formula)) return true;
    const std::optional<FormulaId> part = invariant_part(formulas_, formula);
    if (!part && formulas_[formula].is_temporal) return false;
    const Set wanted = meaning(part.value_or(formula));
    // One by one, since all of a large system together may be too much.
    return std::ranges::any_of(
        known_, [&](FormulaId premise) { return observations_.sets().includes(wanted, steps_of({premise}, !part)); });
  }

  bool apply(const LemmaUse& use) {
    const Sequent& lemma = *use.lemma;
    for (std::size_t i = 0; i < lemma.premises.size(); ++i) {
      for (const FormulaId part : parts_of(lemma, lemma.premises[i], use.values)) {
        if (!follows(part)) return false;
        if (i == 0) std::erase(assumed_, part);
      }
    }
    for (const FormulaId part : parts_of(lemma, lemma.goal, use.values)) {
      add_unique(known_, part);
      add_unique(assumed_, part);
      origins_[part] = lemma.name;
    }
    return true;
  }

  Fault run_against(FormulaId goal) {
    std::vector<FormulaId> all = assumed_;
    all.push_back(negation(goal));
    proof_.tree = execute(observations_, formulas_, all, sequent_.most_nodes);
    if (proof_.tree.status == ProofTree::Status::TooLarge) return Fault::TooLarge;
    if (proof_.tree.status == ProofTree::Status::Open) return Fault::Open;
    const bool is_vacuous =
        !proof_.tree.has_cycle && goal != FormulaId::True && sequent_.goal != FormulaId::False &&
        execute(observations_, formulas_, assumed_, sequent_.most_nodes).status == ProofTree::Status::Closed;
    return is_vacuous ? Fault::Vacuous : Fault::None;
  }

  std::optional<Contract> contract_of(FormulaId formula) {
    const FormulaNode node = formulas_[formula];
    if (node.connective != Connective::Release || formulas_[node.left].is_temporal || formulas_[node.right].is_temporal)
      return std::nullopt;
    const Set rely = meaning(negation(node.left));
    return Contract{origins_[formula], rely, meaning(node.right)};
  }

  void show_step(Set given, Set wanted) {
    DecisionDiagrams& sets = observations_.sets();
    sets.for_each_cube(sets.choose(wanted, Set::Empty, given), [&](const Cube& cube) {
      proof_.step = observations_.facts(cube);
      return false;
    });
  }

  // By induction on the steps: while the goal's rely holds, the guarantees of the parts keep up their relies.
  // A part whose rely is not kept up is left out, and then the others have to do without it.
  Fault discharge(const Contract& goal, std::vector<Contract> parts) {
    DecisionDiagrams& sets = observations_.sets();
    for (Fault fault = Fault::GuaranteeFails;;) {
      std::vector<Set> guarantees;
      guarantees.reserve(parts.size());
      for (const Contract& part : parts) guarantees.push_back(part.guarantee);
      const Set guaranteed = sets.intersection(std::move(guarantees));
      if (!sets.includes(goal.guarantee, guaranteed)) {
        if (fault == Fault::GuaranteeFails) show_step(guaranteed, goal.guarantee);
        return fault;
      }
      const Set offered = sets.both(guaranteed, goal.rely);
      const auto unmet =
          std::ranges::find_if(parts, [&](const Contract& part) { return !sets.includes(part.rely, offered); });
      if (unmet == parts.end()) return Fault::None;
      fault = Fault::RelyFails;
      proof_.subject = unmet->name;
      show_step(offered, unmet->rely);
      parts.erase(unmet);
    }
  }

  Fault compose(FormulaId goal) {
    std::vector<Contract> parts;
    for (const FormulaId formula : assumed_) {
      if (std::optional<Contract> part = contract_of(formula)) parts.push_back(*std::move(part));
    }
    if (steps_of(assumed_, true) == Set::Empty) return Fault::Vacuous;
    for (const FormulaId formula : conjuncts(formulas_, goal)) {
      const std::optional<Contract> wanted = contract_of(formula);
      const Fault fault = wanted ? discharge(*wanted, parts) : Fault::NotRelyGuarantee;
      if (fault != Fault::None) return fault;
    }
    return Fault::None;
  }

  const Sequent& sequent_;
  GraphArgument argument_;
  Observations observations_;
  Formulas formulas_;
  std::vector<FormulaId> known_;    // The premises, and the goals of the lemmas.
  std::vector<FormulaId> assumed_;  // The same without the subsystems that were replaced.
  HashMap<FormulaId, std::string> origins_;
  SequentProof proof_;
};

}  // namespace

SequentProof prove_sequent(const Sequent& sequent, const ModulePtr& module, Engine& engine) {
  budget::poll();
  std::vector<TheoremPtr> lemmas;
  for (const LemmaUse& use : sequent.lemmas) {
    assert(use.lemma->theorem);
    // A later equation can take priority over one that the lemma's proof used, so elsewhere it is proved again.
    lemmas.push_back(use.lemma->revision == module->revision() ? use.lemma->theorem
                                                               : prove_sequent(*use.lemma, module, engine).theorem);
    if (!lemmas.back()) return {Fault::LemmaLost, use.lemma->name};
  }
  return Prover(sequent, module, engine).run(lemmas);
}

}  // namespace doppio::sequent

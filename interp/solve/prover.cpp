#include "solve/prover.h"

#include "solve/induction.h"

namespace doppio::solve {
namespace {

void add_lemma(const std::vector<FoundLemma>& lemmas, std::size_t index, std::vector<std::size_t>& order) {
  if (contains(order, index)) return;
  for (const std::size_t earlier : lemmas[index].lemmas) add_lemma(lemmas, earlier, order);
  order.push_back(index);
}

}  // namespace

bool is_fact(const Reading& reading, const Equation& axiom) {
  if (axiom.standing != Standing::Hypothesis || !axiom.is_ground() || !axiom.axiom.executable) return false;
  return any_subterm(axiom.axiom.lhs, [&](const Expr& part) {
    if (!part.is_application()) return part.is_backquoted();
    return part.args().empty() &&
           (part.op()->scratch ||
            reading.vocabulary().role(reading.terms().signature().symbol_of(part)) == OpRole::Unknown);
  });
}

Prover::Prover(Bench& bench, Policy policy) : bench_(bench), policy_(policy) {
  for (const SymbolId symbol : policy.keeps_lemmas ? vocabulary().symbols() : std::vector<SymbolId>()) {
    if (const std::optional<SymbolId> pair = projected_pair(reading().equations(), symbol)) {
      const kernel::Judgement law = bench.kernel.projections(*pair);
      if (known_.emplace(law.sequent().goal, law).second) laws_.push_back(law.sequent().goal);
    }
  }
  for (const Equation* axiom : reading().equations().axioms()) {
    if (!axiom->axiom.executable || !may_use(*axiom)) continue;
    const Node& lhs = terms()[axiom->lhs];
    if (is_fact(reading(), *axiom)) {
      facts_.push_back(reading().equations().formula(*axiom));
      known_.emplace(facts_.back(), bench.kernel.axiom(*axiom));
    } else if (lhs.shape == Shape::Same && lhs.args[0] != lhs.args[1]) {
      equalities_[terms().sorts().kind(terms()[lhs.args[0]].sort)].push_back(axiom);
    } else if (lhs.shape == Shape::Application) {
      rules_[lhs.symbol].push_back(axiom);
      if (policy.keeps_lemmas && grants_atom(*axiom))
        known_.emplace(reading().equations().formula(*axiom), bench.kernel.axiom(*axiom));
    }
  }
}

Prover::~Prover() = default;

bool Prover::may_use(const Equation& axiom) const {
  if (axiom.standing == Standing::Hypothesis) return policy_.uses_hypotheses;
  return axiom.index < policy_.consequences_before || bench_.kernel.has_proof(reading().conditions().of_axiom(axiom));
}

bool Prover::excuses(const Overlap& overlap) {
  if (const auto known = excuses_.find(&overlap); known != excuses_.end()) return known->second;
  const ConditionId id = reading().conditions().of_overlap(overlap);
  const bool may_stay_open = overlap.is_law || (policy_.is_lenient && !overlap.is_exception);
  const bool excused = bench_.conditions.show(id) || (may_stay_open && !bench_.conditions.refute(id));
  return excuses_[&overlap] = excused;
}

bool Prover::may_rely_on(const Equation& axiom) {
  if (axiom.standing != Standing::Consequence || !policy_.keeps_lemmas) return true;
  if (const auto known = reliable_.find(&axiom); known != reliable_.end()) return known->second;
  const ConditionId id = reading().conditions().of_axiom(axiom);
  const bool is_reliable = bench_.conditions.show(id) || !bench_.conditions.refute(id);
  return reliable_[&axiom] = is_reliable;
}

Premise Prover::recall(const Hypothesis& lemma) {
  const Id formula = kernel::intern_hypothesis(terms(), lemma);
  if (!known_.contains(formula)) known_.emplace(formula, bench_.kernel.recall(lemma.proof));
  return {lemma.name, formula};
}

kernel::Judgement Prover::cut_known(kernel::Judgement judgement) const {
  for (const Id hypothesis : Ids(judgement.sequent().hypotheses)) {
    if (const auto known = known_.find(hypothesis); known != known_.end())
      judgement = bench_.kernel.cut(known->second, judgement);
  }
  return judgement;
}

Attempt Prover::search(const Problem& problem, Effort effort) {
  Attempt attempt;
  CaseSearch search(
      *this, problem,
      {effort.cases, effort.induction ? limits::kInductionNesting : 0, effort.opens_calls, policy_.keeps_lemmas});
  std::optional<Closure> closure = search.run();
  if (closure) attempt.proof = search.certify(*closure);
  if (closure && keeps_refutations) attempt.refutation = {search.certificate(), closure->refutation, closure->lemmas};
  const auto is_general = [&](const Premise& premise) { return !terms()[premise.formula].has_unknowns; };
  if (!closure && effort.induction && std::ranges::all_of(problem.premises, is_general)) {
    const ScopedValue allowance(fuel().limit, fuel().spent + effort.cases * limits::kStepsForWholeInduction);
    closure = prove_whole_by_induction(*this, problem, attempt.proof);
  }
  Answer& answer = attempt.answer;
  if (!closure) {
    attempt.open_case = search.deepest_case();
    answer.reasons.assign(search.limits().begin(), search.limits().end());
    Case& assumptions = answer.open_cases.emplace_back();
    for (const Id literal : search.open_case()) assumptions.push_back(to_assumption(values(), literal));
    return attempt;
  }
  answer.cases = std::move(closure->tree);
  answer.used = std::move(closure->premises);
  add_lemmas(closure->lemmas, answer);
  return attempt;
}

kernel::Judgement Prover::certify(const kernel::Certificate& certificate, kernel::StepId last, Id goal,
                                  std::span<const std::size_t> used) {
  kernel::Judgement proof = bench_.kernel.check(certificate, last, goal);
  for (const std::size_t lemma : used) proof = bench_.kernel.cut(lemmas[lemma].judgement, proof);
  return cut_known(std::move(proof));
}

void Prover::add_lemmas(std::span<const std::size_t> used, Answer& answer) const {
  std::vector<std::size_t> order;
  for (const std::size_t lemma : used) add_lemma(lemmas, lemma, order);
  for (const std::size_t index : order) {
    answer.lemmas.push_back(lemmas[index].proof);
    for (const Premise& premise : lemmas[index].premises) add_unique(answer.used, premise.name);
  }
}

std::vector<Premise> Prover::unused_axioms() {
  std::vector<Premise> found;
  for (const Equation* axiom : reading().equations().axioms()) {
    const Shape shape = terms()[axiom->lhs].shape;
    const bool is_used =
        axiom->axiom.executable && (is_fact(reading(), *axiom) || shape == Shape::Same || shape == Shape::Application);
    if (is_used || !may_use(*axiom)) continue;
    const ConditionId id = reading().conditions().of_axiom(*axiom);
    if (axiom->standing == Standing::Consequence && !bench_.kernel.has_proof(id) && bench_.conditions.refute(id))
      continue;
    found.push_back({{}, reading().equations().formula(*axiom)});
    known_.emplace(found.back().formula, bench_.kernel.axiom(*axiom));
  }
  return found;
}

Attempt Prover::prove(const Problem& problem, Effort effort) {
  unexcused.clear();
  unsplit.clear();
  Attempt attempt = search(problem, effort);
  if (attempt.proof) return attempt;
  bool has_open_overlap = false;
  for (const Overlap* overlap : OverlapList(unexcused)) {
    const ConditionId id = reading().conditions().of_overlap(*overlap);
    has_open_overlap |= !bench_.conditions.refute(id);
    attempt.answer.reasons.emplace_back(bench_.conditions.status(id));
  }
  for (const SortId sort : unsplit) attempt.answer.reasons.emplace_back(reason::OpenSort{terms().sorts().sort(sort)});
  if (!lenient_) {
    Policy lenient = policy_;
    lenient.is_lenient = true;
    lenient_ = std::make_unique<Prover>(bench_, lenient);
  }
  const std::vector<Premise> axioms = lenient_->unused_axioms();
  if (axioms.empty() && !has_open_overlap) return attempt;
  lenient_->known_.insert(known_.begin(), known_.end());
  Problem wider = problem;
  wider.premises.insert(wider.premises.end(), axioms.begin(), axioms.end());
  Attempt second = lenient_->search(wider, effort);
  // The verdict rests on these now, so the later steps of a system need not try to do without them.
  for (const Overlap* overlap : second.proof&& policy_.keeps_lemmas ? OverlapList(unexcused) : OverlapList())
    excuses_[overlap] = lenient_->excuses(*overlap);
  std::erase(second.answer.used, std::string());  // The axioms are part of the module, and have no name here.
  return second.proof ? std::move(second) : std::move(attempt);
}

std::optional<kernel::Judgement> Prover::prove(const Sequent& sequent, Effort effort) {
  if (sequent.goal == Id::True || contains(sequent.hypotheses, sequent.goal))
    return bench_.kernel.trivial(sequent.goal);
  Problem problem{sequent.goal};
  std::vector<Id> mentioned(sequent.hypotheses.begin(), sequent.hypotheses.end());
  for (const Id hypothesis : sequent.hypotheses) {
    if (terms()[hypothesis].has_variables) {
      problem.premises.push_back({"a hypothesis", hypothesis});
    } else if (hypothesis != Id::True) {
      problem.assumptions.push_back(hypothesis);
    }
  }
  for (const Hypothesis& lemma : bench_.conditions.lemmas) {
    if (policy_.freeness == Freeness::OfTightSorts && lemma.proof->provisos().empty())
      problem.premises.push_back(recall(lemma));
  }
  mentioned.push_back(sequent.goal);
  names().restart(mentioned);
  return search(problem, effort).proof;
}

}  // namespace doppio::solve

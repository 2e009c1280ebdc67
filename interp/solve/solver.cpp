#include "solve/solver.h"

#include "solve/case_state.h"
#include "solve/counter_model.h"

namespace doppio {

using namespace solve;

namespace {

Ids unknowns_of(TermPool& terms, const Problem& problem) {
  Ids all{problem.goal};
  all.insert(all.end(), problem.assumptions.begin(), problem.assumptions.end());
  for (const Premise& premise : problem.premises) all.push_back(premise.formula);
  const std::vector<Id> unknowns = terms.leaves(terms.make(Shape::Or, std::move(all)), Shape::Unknown);
  return {unknowns.begin(), unknowns.end()};
}

}  // namespace

class Solver::Work {
 public:
  Work(const ModulePtr& module, Engine& engine, kernel::Hypotheses hypotheses)
      : bench_(module, engine), hypotheses_(hypotheses) {}

  Prover& prover() {
    bench_.reading.activate();
    return prover_;
  }
  Answer ask(const Question& question, Effort effort);
  Answer refute(const Question& question);

 private:
  void conclude(const Question& question, const Problem& problem, const kernel::Judgement& proof, Answer& answer);
  void refute(const Problem& problem, const std::vector<Id>& hint, Answer& answer);

  Bench bench_;
  Prover prover_{bench_};
  kernel::Hypotheses hypotheses_;
};

void Solver::Work::conclude(const Question& question, const Problem& problem, const kernel::Judgement& proof,
                            Answer& answer) {
  std::optional<Model> violation;
  const Ids unknowns = unknowns_of(prover_.terms(), problem);
  SideConditions::Outcome outcome = bench_.conditions.conclude(bench_.kernel.state(question, proof, hypotheses_), [&] {
    std::vector<Id> undefined;
    Normaliser concrete(prover_, Normaliser::Mode::Concrete);
    concrete.undefined_calls = &undefined;
    violation = find_counter_model(concrete, problem, {}, unknowns, limits::kStepsForWitness);
    return undefined;
  });
  answer.reasons = std::move(outcome.refuted);
  if (violation && violation->interpretation.empty() && outcome.theorem) {
    Replacements values;
    for (std::size_t i = 0; i < unknowns.size(); ++i) values.push_back({unknowns[i], violation->values[i]});
    answer.reasons = against(*outcome.theorem, prover_.terms().to_expr(prover_.terms().replace(problem.goal, values)));
  }
  if (!answer.reasons.empty()) return;
  answer.status = Answer::Status::Proved;
  answer.theorem = std::move(outcome.theorem);
}

void Solver::Work::refute(const Problem& problem, const std::vector<Id>& hint, Answer& answer) {
  TermPool& terms = prover_.terms();
  const Ids unknowns = unknowns_of(terms, problem);
  Normaliser concrete(prover_, Normaliser::Mode::Concrete);
  const std::optional<Model> model = find_counter_model(concrete, problem, hint, unknowns);
  if (!model) return;
  Replacements values;
  for (std::size_t i = 0; i < unknowns.size(); ++i) values.push_back({unknowns[i], model->values[i]});
  std::vector<Id> shown{terms.replace(problem.goal, values)};
  for (const Id assumption : problem.assumptions) shown.push_back(terms.replace(assumption, values));
  if (std::optional<reason::MayBreak> doubt = doubtful_axiom(prover_, shown, model->interpretation)) {
    answer.reasons.emplace_back(std::move(*doubt));
    return;
  }
  values.insert(values.end(), model->interpretation.begin(), model->interpretation.end());
  answer.status = Answer::Status::Refuted;
  answer.counter_model = to_case(terms, values);
}

Answer Solver::Work::ask(const Question& question, Effort effort) {
  TermPool& terms = prover().terms();
  try {
    // A lemma follows from the module, so a counter-model need not be checked against it.
    Problem claim{terms.intern(question.goal, Shape::Unknown)};
    for (const Expr& assumption : question.assumptions)
      claim.assumptions.push_back(terms.intern(assumption, Shape::Unknown));
    Problem problem = claim;
    bench_.conditions.lemmas.clear();
    for (const Hypothesis& hypothesis : question.hypotheses) {
      if (hypothesis.proof && !hypothesis.proof->holds_in(bench_.reading)) continue;
      if (hypothesis.proof) bench_.conditions.lemmas.push_back(hypothesis);
      problem.premises.push_back(
          hypothesis.proof
              ? prover_.recall(hypothesis)
              : claim.premises.emplace_back(Premise{hypothesis.name, kernel::intern_hypothesis(terms, hypothesis)}));
    }
    std::vector<Id> mentioned = problem.assumptions;
    mentioned.push_back(problem.goal);
    for (const Premise& premise : problem.premises) mentioned.push_back(premise.formula);
    bench_.names.restart(mentioned);
    Attempt attempt = prover_.prove(problem, effort);
    if (attempt.proof) conclude(question, claim, *attempt.proof, attempt.answer);
    if (!attempt.answer.proved() && effort.counter_model) refute(claim, attempt.open_case, attempt.answer);
    if (attempt.answer.status == Answer::Status::Unknown && attempt.answer.reasons.empty())
      attempt.answer.reasons.emplace_back(reason::OpenCase{});
    return std::move(attempt.answer);
  } catch (const GiveUp& stop) {
    return {.reasons = {stop.limit}};
  } catch (const kernel::Refusal& refusal) {
    return {.reasons = {reason::Refused{refusal.requirement}}};
  }
}

Answer Solver::Work::refute(const Question& question) {
  TermPool& terms = prover().terms();
  Problem claim{terms.intern(question.goal, Shape::Unknown)};
  for (const Expr& assumption : question.assumptions)
    claim.assumptions.push_back(terms.intern(assumption, Shape::Unknown));
  for (const Hypothesis& hypothesis : question.hypotheses)
    claim.premises.push_back({hypothesis.name, kernel::intern_hypothesis(terms, hypothesis)});
  Answer answer;
  try {
    refute(claim, {}, answer);
  } catch (const GiveUp& stop) {
    answer.reasons.emplace_back(stop.limit);
  }
  return answer;
}

Solver::Solver(const ModulePtr& module, Engine& engine, kernel::Hypotheses hypotheses)
    : work_(std::make_unique<Work>(module, engine, hypotheses)) {}

Solver::~Solver() = default;

Prover& Solver::prover() { return work_->prover(); }

Bench& Solver::bench() { return prover().bench(); }

const logic::Reading& Solver::reading() { return prover().reading(); }

Answer Solver::ask(const Question& question, Effort effort) {
  Answer answer = work_->ask(question, effort);
  for (const SideCondition& proviso : answer.theorem ? answer.theorem->provisos() : std::vector<SideCondition>())
    add_unique(provisos_, proviso);
  return answer;
}

Answer Solver::refute(const Question& question) { return work_->refute(question); }

Expr Solver::simplify(const Expr& term) {
  TermPool& terms = prover().terms();
  Normaliser normaliser(prover(), Normaliser::Mode::Symbolic);
  CaseState state;
  for (const Id fact : prover().facts()) state.decide(fact, normaliser.log.assume(fact));
  try {
    state.settle(normaliser);
    return terms.to_expr(normaliser.normalise(terms.intern(term, Shape::Unknown)).term);
  } catch (const GiveUp&) {
    return term;
  }
}

}  // namespace doppio

#include "solve/solver.h"

#include "solve/case_state.h"
#include "solve/counter_model.h"
#include "solve/lemmas/discovery.h"

namespace doppio {

using namespace solve;

namespace {

// For a search that `explores`. Work is in the units of `TermPool::Work`, of which a second has five to ten million.
constexpr std::size_t kCasesBeforeExploring = 60;
constexpr std::uint64_t kWorkBeforeExploring = 200'000;
constexpr std::uint64_t kWorkForGlance = 20'000;
struct Turn {
  std::uint64_t for_lemmas;
  std::uint64_t for_values;  // In each order of narrowing.
};
constexpr std::array<Turn, 2> kTurnsOfExploring{{{800'000, 400'000}, {7'000'000, 2'500'000}}};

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
  void report_counter_model(const Problem& problem, Replacements values, const Replacements& calls, Answer& answer);
  bool narrow(const Problem& claim, LazyNarrowing::Order order, std::uint64_t work, Answer& answer);
  Attempt prove(const Problem& problem, Effort effort);
  Answer answer_from(Attempt attempt, const Question& question, const Problem& claim, Effort effort);
  std::optional<Answer> take_turns(const Question& question, const Problem& claim, const Problem& problem,
                                   const Attempt& failed);
  Answer explore(const Question& question, const Problem& claim, const Problem& problem, Effort effort);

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
  report_counter_model(problem, std::move(values), model->interpretation, answer);
}

void Solver::Work::report_counter_model(const Problem& problem, Replacements values, const Replacements& calls,
                                        Answer& answer) {
  TermPool& terms = prover_.terms();
  std::vector<Id> shown{terms.replace(problem.goal, values)};
  for (const Id assumption : problem.assumptions) shown.push_back(terms.replace(assumption, values));
  if (std::optional<reason::MayBreak> doubt = doubtful_axiom(prover_, shown, calls)) {
    answer.reasons.emplace_back(std::move(*doubt));
    return;
  }
  values.insert(values.end(), calls.begin(), calls.end());
  answer.status = Answer::Status::Refuted;
  answer.counter_model = to_case(terms, values);
}

// True if it has refuted the claim. Lazy evaluation may end where rewriting does not, so what it finds is run again.
bool Solver::Work::narrow(const Problem& claim, LazyNarrowing::Order order, std::uint64_t work, Answer& answer) {
  Normaliser concrete(prover_, Normaliser::Mode::Concrete);
  LazyNarrowing(prover_).search(claim.goal, order, work, [&](const Replacements& values) {
    if (concrete.evaluate(prover_.terms().replace(claim.goal, values)) != Id::False) return false;
    report_counter_model(claim, values, {}, answer);
    return true;
  });
  return answer.status == Answer::Status::Refuted;
}

Answer Solver::Work::answer_from(Attempt attempt, const Question& question, const Problem& claim, Effort effort) {
  if (attempt.proof) conclude(question, claim, *attempt.proof, attempt.answer);
  if (!attempt.answer.proved() && effort.counter_model) refute(claim, attempt.open_case, attempt.answer);
  if (attempt.answer.status == Answer::Status::Unknown && attempt.answer.reasons.empty())
    attempt.answer.reasons.emplace_back(reason::OpenCase{});
  return std::move(attempt.answer);
}

// The searches for lemmas and for values take turns, each briefly before either at length. Nothing if both fail.
std::optional<Answer> Solver::Work::take_turns(const Question& question, const Problem& claim, const Problem& problem,
                                               const Attempt& failed) {
  using Order = LazyNarrowing::Order;
  const bool can_narrow = claim.assumptions.empty() && claim.premises.empty() && prover_.facts().empty() &&
                          LazyNarrowing(prover_).can_run(claim.goal);
  Answer refuted{.open_cases = failed.answer.open_cases};
  const auto is_false = [&](std::uint64_t work, std::initializer_list<Order> orders) {
    return can_narrow && std::ranges::any_of(orders, [&](Order order) { return narrow(claim, order, work, refuted); });
  };
  if (!can_narrow) refute(claim, failed.open_case, refuted);
  if (refuted.status == Answer::Status::Refuted || is_false(kWorkForGlance, {Order::BySize})) return refuted;
  // Values that make it false, and that may break an axiom, would only be found again.
  if (can_narrow && !refuted.reasons.empty()) return std::nullopt;
  Discovery discovery(prover_, problem);
  for (const auto& [for_lemmas, for_values] : kTurnsOfExploring) {
    if (std::optional<Attempt> attempt = discovery.run(for_lemmas)) {
      conclude(question, claim, *attempt->proof, attempt->answer);
      return attempt->answer.proved() ? std::optional(std::move(attempt->answer)) : std::nullopt;
    }
    if (is_false(for_values, {Order::BySize, Order::AtRandom, Order::InDepth})) return refuted;
  }
  return std::nullopt;
}

// The search for cases has a short turn first and its full one last, so that nothing is lost that it alone would find.
Answer Solver::Work::explore(const Question& question, const Problem& claim, const Problem& problem, Effort effort) {
  Effort brief = effort;
  brief.cases = kCasesBeforeExploring;
  Attempt first;
  std::optional<Answer> found;
  try {
    const auto allowance = prover_.terms().allow(kWorkBeforeExploring);
    first = prove(problem, brief);
  } catch (const GiveUp&) {
    // It has failed, with no case to show.
  }
  prover_.failed_lemmas.clear();
  try {
    found = first.proof ? answer_from(first, question, claim, effort) : take_turns(question, claim, problem, first);
  } catch (const GiveUp&) {
    // The last search says which limit is in the way.
  }
  const bool is_final =
      found && (found->proved() ? found->theorem->provisos().empty() : found->status == Answer::Status::Refuted);
  if (is_final) return std::move(*found);
  Answer last = answer_from(prove(problem, effort), question, claim, effort);
  return found && found->proved() && last.status == Answer::Status::Unknown ? std::move(*found) : std::move(last);
}

Attempt Solver::Work::prove(const Problem& problem, Effort effort) {
  std::vector<Id> mentioned = problem.assumptions;
  mentioned.push_back(problem.goal);
  for (const Premise& premise : problem.premises) mentioned.push_back(premise.formula);
  bench_.names.restart(mentioned);
  return prover_.prove(problem, effort);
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
    return effort.explores ? explore(question, claim, problem, effort)
                           : answer_from(prove(problem, effort), question, claim, effort);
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

#include "prove/verify.h"

#include <fmt/core.h>

#include "prove/finite/bugs.h"
#include "prove/finite/model.h"
#include "prove/inference/inference.h"
#include "prove/invariant/attack.h"
#include "prove/invariant/reachability.h"
#include "prove/invariant/replay.h"
#include "prove/invariant/steps.h"
#include "solve/counter_model.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using namespace solve;

constexpr std::uint64_t kWorkOfSearch = 400'000;
constexpr std::uint64_t kWorkOfShortRun = 40'000;
constexpr std::uint64_t kWorkOfShortRuns = 5'000'000;
// These are in units of `TermPool::Work`.
constexpr std::uint64_t kWorkOfSmallRuns = 8'000'000;
constexpr std::uint64_t kWorkOfFirstPlans = 5'000'000;
constexpr std::uint64_t kWorkOfPlanning = 40'000'000;
constexpr std::uint64_t kWorkOfSuggestions = 20'000'000;
constexpr std::uint64_t kWorkOfConditions = 80'000'000;

constexpr std::uint64_t kWorkOnInstance = 3'000'000;

constexpr finite::RandomRuns kRandomRuns{1024, 200};
constexpr std::size_t kDepthOfSearch = 12;
constexpr std::size_t kConflictsOfSearch = 8000;

constexpr std::uint64_t kShareAtOnce = 16;  // One part in so many.
constexpr std::size_t kStatesToRun = 100;

class Verifier {
 public:
  Verifier(const VerifyRequest& request, Engine& engine, const Knowledge& knowledge, Verification& proof)
      : request_(request),
        knowledge_(knowledge),
        proof_(proof),
        bench_(request.module, engine),
        obligations_(bench_, request, knowledge),
        terms_(bench_.reading.terms()),
        steps_(obligations_, proof),
        failures_(steps_.failures()) {}

  Bench& bench() { return bench_; }
  Obligations& obligations() { return obligations_; }

  StepProver& steps() { return steps_; }

  // Once every obligation is proved. False if a side condition is.
  bool conclude() {
    const System& system = obligations_.system();
    Expr violated;
    const ScopedValue shown(budget::activity, std::string("the side conditions"));
    bench_.conditions.allowance = kWorkOfConditions;
    Exprs assumed;

    for (const Operator* predicate : obligations_.assumed()) {
      if (std::erase(proof_.used, predicate->name.str()) == 0) continue;
      proof_.assumed.push_back(predicate);
      assumed.push_back(obligations_.formula_of(predicate));
    }
    SideConditions::Outcome outcome = bench_.conditions.conclude(
        bench_.kernel.state_invariant(system.state, system.start, request_.predicates, obligations_.known(),
                                      steps_.proofs(), assumed, request_.witnesses),
        [&] { return run(violated); });
    if (!outcome.theorem || violated) {
      proof_.reasons = outcome.theorem ? against(*outcome.theorem, violated) : std::move(outcome.refuted);
      return false;
    }
    proof_.establish(outcome.theorem, bench_.reading);
    for (const Hypothesis& lemma : bench_.conditions.lemmas) {
      if (contains(proof_.used, lemma.name)) proof_.earlier.push_back(knowledge_.proof_of(lemma.proof));
    }
    for (const TheoremPtr& theorem : obligations_.known()) {
      const auto is_used = [&](const Operator* predicate) { return contains(proof_.used, predicate->name.str()); };
      if (std::ranges::any_of(std::get<kernel::Invariant>(theorem->statement()).predicates, is_used))
        proof_.earlier.push_back(knowledge_.proof_of(theorem));
    }
    return true;
  }

  void explain_unknown() {
    for (const Axiom* rule : obligations_.system().moves.uncovered)
      proof_.reasons.emplace_back(reason::UnlistedPlaces{*rule});
    if (!failures_.empty()) proof_.reasons.emplace_back(reason::OpenCase{});
  }

  [[nodiscard]] bool has_unconfirmed_run() const { return is_unconfirmed_; }

  // Whether a longer search might find what `refute` has not.
  [[nodiscard]] bool has_more_plans() const { return has_more_plans_; }

  // Small runs give a shortest counterexample, and a shallow one saves the work on the other steps.
  bool refute_at_once() { return !obligations_.seeks_witnesses() && accept(try_small_runs(kShareAtOnce)); }

  // It gives up in time for the open cases to be shown.
  bool refute() {
    if (obligations_.seeks_witnesses()) return false;
    std::optional<Counterexample> found;
    if (!failures_.empty() && obligations_.has_actions() && obligations_.initial_state() != Id::None)
      found = plan(kWorkOfFirstPlans);
    if (!found) found = try_small_runs(1);
    for (const FailedStep& failure : failures_) {
      const StepObligation& failed = failure.obligation;
      const bool is_start = !obligations_.has_actions() || failed.after == obligations_.initial_state();
      if (!found && !failed.step && is_start) found = hunt(kWorkOfSmallRuns, [&] { return concrete_step(failure); });
    }
    return accept(std::move(found));
  }

  // A step that is not inductive gives the user something to work on, so less time goes by.
  bool refute_at_length() {
    return accept(plan(proof_.verdict == Verdict::NotInductive ? kWorkOfPlanning / 4 : kWorkOfPlanning));
  }

  void suggest() {
    const auto allowed = terms_.allow(kWorkOfSuggestions);
    try {
      infer::Definitions found = infer::suggest_lemmas(obligations_, *proof_.counterexample);
      proof_.module = std::move(found.module);
      proof_.candidates = std::move(found.equations);
    } catch (const GiveUp&) {
      bench_.reading.activate();
    }
  }

  // Random runs, and then a bounded search, on a small instance of an observational system.
  bool refute_on_instance(bool with_search) {
    if (obligations_.seeks_witnesses() || !obligations_.has_actions() || obligations_.initial_state() == Id::None)
      return false;
    return on_instance({}, [&](finite::FiniteInstance& instance) {
      std::optional<finite::Finding> found = with_search
                                                 ? finite::search(instance, kDepthOfSearch, kConflictsOfSearch).found
                                                 : finite::simulate(instance, kRandomRuns);
      return found && accept(found->counterexample, &instance, found->choices);
    });
  }

  bool show_not_inductive() {
    if (obligations_.seeks_witnesses()) return false;
    reserve_names();
    for (const FailedStep& failure : std::span(failures_).first(std::min(failures_.size(), kMostOpenSteps))) {
      std::optional<Counterexample> found = failure.obligation.step ? concrete_step(failure) : std::nullopt;
      if (!found || !respects_axioms(*found)) continue;
      proof_.counterexample = std::move(found);
      return true;
    }
    return false;
  }

  bool show_step_on_instance() {
    if (obligations_.seeks_witnesses() || !obligations_.has_actions()) return false;
    std::vector<const Claim*> goals;
    for (const FailedStep& failure : failures_) {
      if (failure.obligation.step && goals.size() < kMostOpenSteps) add_unique(goals, failure.goal);
    }
    const auto shows = [&](finite::FiniteInstance& instance) {
      return std::ranges::any_of(goals, [&](const Claim* goal) {
        const std::optional<finite::Finding> found = finite::break_induction(instance, *goal);
        if (!found || !respects_axioms(found->counterexample, &instance, found->choices)) return false;
        proof_.counterexample = found->counterexample;
        return true;
      });
    };
    return !goals.empty() && (on_instance({2, 3}, shows) || on_instance({}, shows));
  }

 private:
  bool on_instance(finite::Sizes sizes, FunctionRef<bool(finite::FiniteInstance&)> work) {
    const ScopedValue shown(budget::activity, std::string("looking for a counterexample"));
    reserve_names();
    const auto allowed = terms_.allow(kWorkOnInstance);
    try {
      finite::FiniteInstance instance(obligations_, std::move(sizes));
      return work(instance);
    } catch (const GiveUp&) {
      bench_.reading.activate();
      return false;
    }
  }

  std::optional<Counterexample> hunt(std::uint64_t work, FunctionRef<std::optional<Counterexample>()> search) {
    const ScopedValue shown(budget::activity, std::string("looking for a counterexample"));
    reserve_names();
    const auto allowed = terms_.allow(work);
    try {
      return search();
    } catch (const GiveUp&) {
      bench_.reading.activate();
      return std::nullopt;
    }
  }

  std::optional<Counterexample> try_small_runs(std::uint64_t part) {
    return hunt(kWorkOfSmallRuns / part,
                [&] { return Reachability(obligations_).find_violation(kWorkOfSearch / part); });
  }

  std::optional<Counterexample> plan(std::uint64_t work) {
    has_more_plans_ = true;
    return hunt(work, [&] {
      std::optional<Counterexample> found = find_attack(obligations_, steps_.suspects());
      has_more_plans_ = false;
      return found;
    });
  }

  bool accept(std::optional<Counterexample> found, finite::FiniteInstance* instance = nullptr,
              const Replacements& model = {}) {
    if (found && !replays(bench_, &obligations_.system(), *found)) {
      proof_.reasons.emplace_back(reason::Unconfirmed{});
      is_unconfirmed_ = true;
      return false;
    }
    if (!found || !respects_axioms(*found, instance, model)) return false;
    proof_.counterexample = std::move(found);
    proof_.verdict = Verdict::Refuted;
    proof_.reasons.clear();
    proof_.candidates.clear();
    proof_.established = nullptr;
    return true;
  }

  // A short run on small values. It gives the calls that were undefined, and an instance of a goal that is false.
  std::vector<Id> run(Expr& violated) {
    std::vector<Id> undefined;
    try {
      const auto allowed = terms_.allow(kWorkOfShortRuns);
      run(violated, undefined);
    } catch (const GiveUp&) {
      bench_.reading.activate();
    }
    // A run looks at all observations, also at those that a model chooses and that nothing reads.
    std::erase_if(undefined, [&](Id call) {
      const auto is_it = [&](Id observer) { return terms_.has_head(call, terms_[observer].symbol); };
      return bench_.reading.vocabulary().is_loose(terms_[call].symbol) &&
             !contains(bench_.conditions.watched(), terms_[call].symbol) &&
             std::ranges::any_of(obligations_.observers(), is_it);
    });
    return undefined;
  }

  void run(Expr& violated, std::vector<Id>& undefined) {
    Reachability reachability(obligations_);
    reachability.normaliser().undefined_calls = &undefined;
    if (const std::optional<Counterexample> found = reachability.find_violation(kWorkOfShortRun);
        found && found->values.empty())
      violated =
          substitute(found->violated, {{terms_.to_expr(obligations_.state_variable()), found->states.back().state}});
    PlainRun plain(reachability.normaliser());
    const std::size_t each = std::max<std::size_t>(128 / obligations_.goals().size(), 4);
    std::size_t count = 0;
    reachability.explore(kWorkOfShortRun, [&](Id state) {
      for (const Claim& goal : obligations_.goals())
        violated = violated ? violated : plain.false_instance(terms_.to_expr(goal.body), {{goal.state, state}}, each);
      return violated || ++count >= kStatesToRun || plain.allowance == 0;
    });
  }

  // If it comes from an `instance`, `model` has all that was chosen there.
  bool respects_axioms(const Counterexample& found, finite::FiniteInstance* instance = nullptr,
                       const Replacements& model = {}) {
    std::vector<Id> shown{terms_.intern(found.violated, Shape::Element)};
    for (const Snapshot& shot : found.states) shown.push_back(terms_.intern(shot.state, Shape::Element));
    for (const Step& step : obligations_.system().moves.steps) {
      for (const Expr* part : {&step.before, &step.after, &step.condition}) {
        if (*part && step.rule) shown.push_back(terms_.intern(*part, Shape::Variable));
      }
    }
    Replacements choices;
    for (const Assumption& value : found.values)
      choices.push_back({terms_.intern(value.left, Shape::Element), terms_.intern(value.right, Shape::Element)});
    ModelCheck hold;
    if (instance) {
      choices = model;
      hold = [&](std::span<const Id> formulas) { return finite::holds_beyond(*instance, model, formulas); };
    }
    const std::optional<reason::MayBreak> doubt = doubtful_axiom(obligations_.prover(), shown, choices, hold);
    if (doubt) proof_.add_step({}, {}, {.reasons = {*doubt}}, false);
    return !doubt;
  }

  void reserve_names() {
    std::vector<Id> mentioned;
    for (const FailedStep& failure : failures_) {
      const Problem& problem = failure.obligation.problem;
      mentioned.insert(mentioned.end(), {problem.goal, failure.obligation.after, failure.obligation.before});
      mentioned.insert(mentioned.end(), problem.assumptions.begin(), problem.assumptions.end());
      mentioned.insert(mentioned.end(), failure.open_case.begin(), failure.open_case.end());
    }
    bench_.names.restart(mentioned);
  }

  // The step of a failed obligation, or its initial state, on values.
  std::optional<Counterexample> concrete_step(const FailedStep& failure) {
    StepObligation obligation = failure.obligation;
    std::vector<Id> hint = failure.open_case;
    Problem& problem = obligation.problem;
    // A lemma holds in every model.
    std::erase_if(problem.premises, [&](const Premise& premise) { return contains(obligations_.lemmas(), premise); });
    if (obligations_.has_actions() && obligation.step) {
      const Replacements some_state{
          {obligation.before, bench_.names.element(obligations_.prover().policy().opaque, 0)}};
      for (Id* term : {&obligation.before, &obligation.after, &problem.goal}) *term = terms_.replace(*term, some_state);
      for (Premise& premise : problem.premises) premise.formula = terms_.replace(premise.formula, some_state);
      for (Id& literal : hint) literal = terms_.replace(literal, some_state);
    }
    Ids wanted = obligation.parameters;
    wanted.push_back(obligation.after);
    if (obligation.step) wanted.push_back(obligation.before);
    Normaliser normaliser(obligations_.prover(), Normaliser::Mode::Concrete);
    ModelFinder finder(normaliser);
    for (const Id formula : finite_hypotheses(finder, obligations_.prover())) problem.premises.push_back({{}, formula});
    const std::optional<Model> model = find_counter_model(normaliser, problem, hint, wanted);
    if (!model) return std::nullopt;
    Replacements parameters;
    for (const Id variable : terms_.leaves(failure.goal->body, Shape::Variable)) {
      if (variable != failure.goal->state) parameters.push_back({variable, model->values[parameters.size()]});
    }
    Counterexample found =
        show_step(obligations_, normaliser, model->interpretation, obligation.step ? model->values.back() : Id::None,
                  model->values[obligation.parameters.size()], obligation.step ? obligation.step->name : "");
    found.violated = terms_.to_expr(terms_.replace(failure.goal->body, parameters));
    return found;
  }

  const VerifyRequest& request_;
  const Knowledge& knowledge_;
  Verification& proof_;
  Bench bench_;
  Obligations obligations_;
  TermPool& terms_;
  StepProver steps_;
  const std::vector<FailedStep>& failures_;
  bool has_more_plans_ = false;
  bool is_unconfirmed_ = false;
};

// The request with the lemmas as further predicates, or with those alone, is proved anew from the start.
TheoremPtr prove_with_inference(Verifier& verifier, const VerifyRequest& request, const Knowledge& knowledge,
                                Verification& proof, Reasons& reasons) {
  Bench& bench = verifier.bench();
  std::optional<Verification> accepted;
  const auto judge = [&](const infer::Definitions& lemmas, bool with_goals) {
    Verification whole{proof.claim, Verdict::Unknown, lemmas.module};
    whole.inferred = lemmas.equations;
    VerifyRequest wider = request;
    wider.module = whole.module;
    if (!with_goals) wider.predicates.clear();
    wider.predicates.insert(wider.predicates.end(), lemmas.predicates.begin(), lemmas.predicates.end());
    Verifier second(wider, bench.engine, knowledge, whole);
    if (second.steps().prove(StepProver::Until::FirstFailure) && second.conclude()) accepted = std::move(whole);
    return accepted.has_value();
  };
  if (const std::optional<reason::NothingInferred> failure = infer::infer_lemmas(verifier.obligations(), judge)) {
    reasons.emplace_back(*failure);
    if (accepted) proof.established = std::make_shared<Verification>(std::move(*accepted));
    return nullptr;
  }
  proof = std::move(accepted.value());
  return bench.kernel.conclude(bench.kernel.state_part_of(proof.theorem, request.predicates));
}

}  // namespace

TheoremPtr prove_invariant(const VerifyRequest& request, Engine& engine, const Knowledge& knowledge,
                           Verification& proof) {
  Verifier verifier(request, engine, knowledge, proof);
  using Until = StepProver::Until;
  bool is_inductive = verifier.steps().prove(request.infer ? Until::FirstFailure : Until::FirstDoubt);
  if (!is_inductive &&
      (verifier.refute_at_once() || verifier.refute_on_instance(false) || verifier.has_unconfirmed_run()))
    return nullptr;
  Reasons of_inference;
  if (!is_inductive && request.infer && verifier.obligations().system().moves.uncovered.empty()) {
    if (TheoremPtr kept = prove_with_inference(verifier, request, knowledge, proof, of_inference)) return kept;
  }
  if (!is_inductive) is_inductive = verifier.steps().prove(Until::End);
  if (is_inductive && verifier.conclude()) return proof.theorem;
  if (verifier.refute() || is_inductive || verifier.has_unconfirmed_run()) return nullptr;
  if (verifier.refute_on_instance(true)) return nullptr;
  if (verifier.show_step_on_instance() || verifier.show_not_inductive()) {
    proof.reasons.clear();
    verifier.suggest();
    proof.verdict = Verdict::NotInductive;
  } else {
    verifier.explain_unknown();
  }
  proof.reasons.insert(proof.reasons.end(), of_inference.begin(), of_inference.end());
  if (!verifier.has_more_plans()) return nullptr;
  if (request.show_so_far) request.show_so_far(proof);
  verifier.bench().reading.activate();
  verifier.refute_at_length();
  return nullptr;
}

}  // namespace doppio

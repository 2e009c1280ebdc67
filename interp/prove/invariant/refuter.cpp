#include "prove/invariant/refuter.h"

#include "prove/finite/model.h"
#include "prove/inference/inference.h"
#include "prove/invariant/attack.h"
#include "prove/invariant/reachability.h"
#include "prove/invariant/replay.h"
#include "solve/counter_model.h"

namespace doppio::solve {
namespace {

constexpr std::uint64_t kWorkOfSearch = 400'000;
// These are in units of `TermPool::Work`.
constexpr std::uint64_t kWorkOfSmallRuns = 8'000'000;
constexpr std::uint64_t kWorkOfFirstPlans = 5'000'000;
constexpr std::uint64_t kWorkOfPlanning = 40'000'000;
constexpr std::uint64_t kWorkOfSuggestions = 20'000'000;
constexpr std::uint64_t kWorkOnInstance = 3'000'000;

constexpr std::uint64_t kShareAtOnce = 16;  // One part in so many.
constexpr std::uint64_t kShareBesideInstance = 4;
constexpr finite::RandomRuns kRandomRuns{512, 200};
constexpr finite::RandomRuns kLongRandomRuns{1024, 400, 2};
constexpr std::size_t kDepthOfSearch = 12;
constexpr std::size_t kConflictsOfSearch = 4000;

}  // namespace

Refuter::Refuter(Obligations& obligations, const StepProver& steps, Verification& proof)
    : obligations_(obligations),
      bench_(obligations.prover().bench()),
      terms_(obligations.prover().terms()),
      steps_(steps),
      failures_(steps.failures()),
      proof_(proof) {}

bool Refuter::refute_at_once() { return !obligations_.seeks_witnesses() && accept(try_small_runs(kShareAtOnce)); }

bool Refuter::refute() {
  if (obligations_.seeks_witnesses()) return false;
  std::optional<Counterexample> found;
  if (!failures_.empty() && obligations_.has_actions() && obligations_.initial_state() != Id::None)
    found = plan(kWorkOfFirstPlans / (fits_instance_ ? kShareBesideInstance : 1));
  has_more_plans_ &= !fits_instance_;
  if (!found) found = try_small_runs(fits_instance_ ? kShareBesideInstance : 1);
  for (const FailedStep& failure : failures_) {
    const StepObligation& failed = failure.obligation;
    const bool is_start = !obligations_.has_actions() || failed.after == obligations_.initial_state();
    if (!found && !failed.step && is_start) found = hunt(kWorkOfSmallRuns, [&] { return concrete_step(failure); });
  }
  return accept(std::move(found));
}

bool Refuter::refute_on_instance(Depth depth) {
  if (obligations_.seeks_witnesses() || !obligations_.has_actions() || obligations_.initial_state() == Id::None ||
      (depth == Depth::Deep && std::exchange(has_searched_deep_, true)))
    return false;
  const auto accepts = [&](finite::FiniteInstance& instance, const std::optional<finite::Finding>& found) {
    return found && accept(found->counterexample, &instance, found->choices);
  };
  if (depth == Depth::Shallow) {
    return on_instance({.chooses_sets = true}, [&](finite::FiniteInstance& instance) {
      const std::optional<finite::Finding> found = finite::simulate(instance, kRandomRuns);
      fits_instance_ = !found && instance.domains().has_simple_data() &&
                       instance.left_out.size() < instance.actions().size() &&
                       finite::Unrolling(instance).solve(std::array{finite::Unrolling::Fact{instance.is_initial()}}) ==
                           finite::Unrolling::Answer::Possible;
      return accepts(instance, found);
    });
  }
  const auto runs_long = [&](finite::FiniteInstance& instance) {
    return accepts(instance, finite::simulate(instance, kLongRandomRuns));
  };
  const auto searches = [&](finite::FiniteInstance& instance) {
    return accepts(instance, finite::search(instance, kDepthOfSearch, kConflictsOfSearch).found);
  };
  return fits_instance_ &&
         (on_instance(finite::kSizesOfLongRuns, runs_long) || on_instance({.chooses_sets = true}, searches));
}

bool Refuter::refute_at_length() {
  return accept(plan(proof_.verdict == Verdict::NotInductive ? kWorkOfPlanning / 4 : kWorkOfPlanning));
}

bool Refuter::show_not_inductive() {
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

bool Refuter::show_step_on_instance() {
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

void Refuter::suggest() {
  const auto allowed = terms_.allow(kWorkOfSuggestions);
  try {
    infer::Definitions found = infer::suggest_lemmas(obligations_, *proof_.counterexample);
    proof_.module = std::move(found.module);
    proof_.candidates = std::move(found.equations);
  } catch (const GiveUp&) {
    bench_.reading.activate();
  }
}

bool Refuter::accept(std::optional<Counterexample> found, finite::FiniteInstance* instance, const Replacements& model) {
  if (found && !replays(bench_, &obligations_.system(), *found)) {
    // A circuit may have runs that the system lacks, which is no fault of the equations.
    if (!instance && !std::exchange(is_unconfirmed_, true)) proof_.reasons.emplace_back(reason::Unconfirmed{});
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

bool Refuter::on_instance(finite::Sizes sizes, FunctionRef<bool(finite::FiniteInstance&)> work) {
  bool succeeded = false;
  hunt(kWorkOnInstance, [&]() -> std::optional<Counterexample> {
    finite::FiniteInstance instance(obligations_, std::move(sizes));
    succeeded = work(instance);
    return std::nullopt;
  });
  return succeeded;
}

std::optional<Counterexample> Refuter::hunt(std::uint64_t work, FunctionRef<std::optional<Counterexample>()> search) {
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

std::optional<Counterexample> Refuter::try_small_runs(std::uint64_t part) {
  return hunt(kWorkOfSmallRuns / part, [&] { return Reachability(obligations_).find_violation(kWorkOfSearch / part); });
}

std::optional<Counterexample> Refuter::plan(std::uint64_t work) {
  has_more_plans_ = true;
  return hunt(work, [&] {
    std::optional<Counterexample> found = find_attack(obligations_, steps_.suspects());
    has_more_plans_ = false;
    return found;
  });
}

bool Refuter::respects_axioms(const Counterexample& found, finite::FiniteInstance* instance,
                              const Replacements& model) {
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

void Refuter::reserve_names() {
  std::vector<Id> mentioned;
  for (const FailedStep& failure : failures_) {
    const Problem& problem = failure.obligation.problem;
    mentioned.insert(mentioned.end(), {problem.goal, failure.obligation.after, failure.obligation.before});
    mentioned.insert(mentioned.end(), problem.assumptions.begin(), problem.assumptions.end());
    mentioned.insert(mentioned.end(), failure.open_case.begin(), failure.open_case.end());
  }
  bench_.names.restart(mentioned);
}

std::optional<Counterexample> Refuter::concrete_step(const FailedStep& failure) {
  StepObligation obligation = failure.obligation;
  std::vector<Id> hint = failure.open_case;
  Problem& problem = obligation.problem;
  // A lemma holds in every model.
  std::erase_if(problem.premises, [&](const Premise& premise) { return contains(obligations_.lemmas(), premise); });
  if (obligations_.has_actions() && obligation.step) {
    const Replacements some_state{{obligation.before, bench_.names.element(obligations_.prover().policy().opaque, 0)}};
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

}  // namespace doppio::solve

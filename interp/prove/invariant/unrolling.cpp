#include "prove/invariant/unrolling.h"

#include "prove/invariant/reachability.h"
#include "solve/counter_model.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kCasesForOneRun = 1500;

// States with unknowns in them, each an action on the one before.
using Run = Ids;

class Unrolling {
 public:
  explicit Unrolling(Obligations& obligations)
      : obligations_(obligations), prover_(obligations.prover()), terms_(prover_.terms()) {
    // The last step of a shortest counterexample breaks a goal in a state in which all goals hold.
    const std::vector<Claim>& goals = obligations.goals();
    const std::size_t starts = obligations.count() - steps().size();
    for (std::size_t step = 0; step < steps().size(); ++step) {
      for (const Claim& goal : goals) {
        if (!CaseSearch(prover_, obligations.make(starts + step, goal, goals).problem, {kCasesForOneRun, 0}).run())
          threats_.push_back({step, &goal});
      }
    }
  }

  [[nodiscard]] const std::vector<Step>& steps() const { return obligations_.system().moves.steps; }

  Run followed_by(Run run, std::size_t step) {
    prover_.names().restart(std::array{run.back()});
    const Id before = terms_.intern(steps()[step].before, Shape::Variable);
    run.push_back(
        terms_.replace(prover_.names().on_unknowns(terms_.intern(steps()[step].after, Shape::Variable), before),
                       {{before, run.back()}}));
    return run;
  }

  bool is_possible(const Run& run) { return !CaseSearch(prover_, problem(run, Id::False), {kCasesForOneRun, 0}).run(); }

  std::optional<Counterexample> break_after(const Run& prefix) {
    for (const Threat& threat : threats_) {
      const Run run = followed_by(prefix, threat.step);
      const Id goal = prover_.names().on_unknowns(threat.goal->body, threat.goal->state);
      const Problem claim = problem(run, terms_.replace(goal, {{threat.goal->state, run.back()}}));
      CaseSearch search(prover_, claim, {kCasesForOneRun, 0});
      if (search.run() || !search.limits().empty()) continue;
      if (std::optional<Counterexample> found = concretise(claim, search.deepest_case(), run, goal)) return found;
    }
    return std::nullopt;
  }

 private:
  struct Threat {
    std::size_t step;
    const Claim* goal;
  };

  // Only runs in which every action has an effect are of interest.
  Problem problem(const Run& run, Id goal) {
    Problem claim{goal};
    for (std::size_t i = run.size(); i-- > 1;)
      claim.assumptions.push_back(terms_.negate(terms_.same(run[i], run[i - 1])));
    return claim;
  }

  std::optional<Counterexample> concretise(const Problem& claim, const std::vector<Id>& hint, const Run& run, Id goal) {
    const std::vector<Id> parameters = terms_.leaves(goal, Shape::Unknown);
    Ids wanted = run;
    wanted.insert(wanted.end(), parameters.begin(), parameters.end());
    Normaliser normaliser(prover_, Normaliser::Mode::Concrete);
    const std::optional<Model> model = find_counter_model(normaliser, claim, hint, wanted);
    if (!model) return std::nullopt;
    for (const Replacement& call : model->interpretation) normaliser.assume(call.from, {call.to});
    Replacements values;
    for (std::size_t i = 0; i < parameters.size(); ++i)
      values.push_back({parameters[i], model->values[run.size() + i]});
    Counterexample found{{}, terms_.to_expr(terms_.replace(goal, values)), to_case(terms_, model->interpretation)};
    ModelFinder finder(normaliser);
    const std::vector<Id> observed = observations(obligations_, finder, model->elements);
    for (std::size_t i = 0; i < run.size(); ++i) {
      found.states.push_back(snapshot(obligations_, normaliser, observed, model->values[i]));
      if (i > 0) found.states.back().step = terms_.head(run[i]).op->name.str();
    }
    return found;
  }

  Obligations& obligations_;
  Prover& prover_;
  TermPool& terms_;
  std::vector<Threat> threats_;
};

}  // namespace

std::optional<Counterexample> find_violation_by_unrolling(Obligations& obligations, std::size_t depth,
                                                          std::uint64_t work) {
  Prover& prover = obligations.prover();
  const ScopedValue allowance(prover.fuel().limit, prover.fuel().spent + work);
  Unrolling unrolling(obligations);
  std::vector<Run> runs;
  runs.push_back({prover.names().on_unknowns(obligations.initial_state(), Id::None)});
  for (std::size_t next = 0; next < runs.size() && prover.fuel().spent < prover.fuel().limit; ++next) {
    const Run run = runs[next];
    if (!unrolling.is_possible(run)) continue;
    if (std::optional<Counterexample> found = unrolling.break_after(run)) return found;
    for (std::size_t step = 0; step < unrolling.steps().size() && run.size() < depth; ++step)
      runs.push_back(unrolling.followed_by(run, step));
  }
  return std::nullopt;
}

}  // namespace doppio::solve

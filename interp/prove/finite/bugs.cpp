#include "prove/finite/bugs.h"

#include <cassert>

#include "prove/finite/model.h"
#include "prove/invariant/reachability.h"

namespace doppio::solve::finite {
namespace {

constexpr std::size_t kConflictsForStep = 20'000;

// An instance of `goal` that is false in the first lane; None if there is none.
Id false_instance(FiniteInstance& instance, const Claim& goal, Valuation& valuation) {
  TermPool& terms = instance.terms();
  std::vector<Id> variables = terms.leaves(goal.body, Shape::Variable);
  std::erase(variables, goal.state);
  Id found = Id::None;
  instance.domains().for_each(variables, false, [&](const Replacements& values) {
    const Id formula = terms.replace(goal.body, values);
    if (found == Id::None && valuation(instance.encode(formula).is(Id::False)).test(0)) found = formula;
  });
  return found;
}

std::vector<Id> latches_of(const FiniteInstance& instance) {
  std::vector<Id> found;
  for (const Cell& cell : instance.cells(Role::Latch))
    found.push_back(instance.terms().replace(cell.term, {{instance.state(), instance.obligations().state_variable()}}));
  return found;
}

// What the step of the first lane takes for the loose calls on its state.
Replacements open_calls(const FiniteInstance& instance, const Frame& frame, Id state) {
  TermPool& terms = instance.terms();
  Replacements found;
  for (const Replacement& argument : instance.table(Role::Argument, frame.arguments, 0)) {
    if (terms[argument.from].shape == Shape::Application)
      found.push_back({terms.replace(argument.from, {{instance.state(), state}}), argument.to});
  }
  return found;
}

// One run, in all lanes.
struct Run {
  Frame start;
  std::vector<Signals> steps;
};

// In each lane one step is left out, so many are tried at once. `is_safe` is false at the end of the run.
void cut_down(const FiniteInstance& instance, Wire is_safe, Run& run) {
  Valuation valuation(instance.circuit());
  for (std::size_t end = run.steps.size(); end > 0;) {
    const std::size_t begin = end - std::min(end, Lanes::kSize);
    Frame frame = run.start;
    for (std::size_t time = 0; time < run.steps.size(); ++time) {
      frame.arguments = run.steps[time];
      Frame after = successor(instance, valuation, frame);
      Lanes skipping;
      if (time >= begin && time < end) skipping.set(end - 1 - time);
      blend(after.latches, frame.latches, skipping);
      frame = std::move(after);
    }
    valuation.look_at(frame);
    const std::size_t lane = (~valuation(is_safe)).first();
    if (lane >= end - begin) {
      end = begin;
      continue;
    }
    run.steps.erase(run.steps.begin() + static_cast<std::ptrdiff_t>(end - 1 - lane));
    end = run.steps.size();
  }
}

// The caller has rewriting confirm it.
Finding describe(FiniteInstance& instance, const Run& run) {
  Obligations& obligations = instance.obligations();
  TermPool& terms = instance.terms();
  Finding finding{{}, instance.table(Role::Choice, *run.start.choices, 0)};
  ModelReader reader(obligations.prover(), finding.choices);
  const std::vector<Id> observed = latches_of(instance);
  Valuation valuation(instance.circuit());
  Frame frame = run.start;
  Id state = reader.evaluate(obligations.initial_state());
  const auto record = [&](Id written, std::string step) {
    state = reader.evaluate(written);
    for (const Id observation : observed)
      reader.evaluate(terms.replace(observation, {{obligations.state_variable(), state}}));
    finding.counterexample.states.push_back(snapshot(obligations, reader.normaliser, observed, written));
    finding.counterexample.states.back().step = std::move(step);
  };
  record(state, "");
  for (const Signals& arguments : run.steps) {
    frame.arguments = arguments;
    const Id after = instance.step(frame, 0, state);
    for (const Replacement& open : open_calls(instance, frame, state)) reader.offer(finding.choices.emplace_back(open));
    record(after, terms.head(after).op->name.str());
    frame = successor(instance, valuation, frame);
  }
  valuation.look_at(frame);
  for (const Claim& goal : obligations.goals()) {
    const Id violated = false_instance(instance, goal, valuation);
    if (violated == Id::None) continue;
    reader.evaluate(terms.replace(violated, {{goal.state, state}}));
    finding.counterexample.violated = terms.to_expr(violated);
    finding.counterexample.values = to_case(terms, reader.read);
    break;
  }
  assert(finding.counterexample.violated);
  return finding;
}

Wire all_goals(FiniteInstance& instance) {
  Ids bodies;
  for (const Claim& goal : instance.obligations().goals()) bodies.push_back(goal.body);
  return instance.all_hold(bodies);
}

}  // namespace

std::optional<Finding> simulate(FiniteInstance& instance, RandomRuns plan) {
  const Wire is_safe = all_goals(instance);
  Simulation simulation(instance, plan.seed);
  for (std::size_t done = 0; done < plan.runs; done += Lanes::kSize) {
    const std::optional<Frame> start = simulation.initial_states();
    if (!start) break;
    std::vector<std::pair<Signals, Lanes>> steps;  // With the lanes in which each was enabled.
    std::size_t lane = Lanes::kSize;
    simulation.run(*start, plan.steps, [&](const Frame& frame, Valuation& valuation) {
      lane = (~valuation(is_safe)).first();
      instance.note_left_out(valuation);
      if (lane == Lanes::kSize) steps.emplace_back(frame.arguments, valuation(instance.is_enabled()));
      return lane < Lanes::kSize;
    });
    if (lane == Lanes::kSize) continue;
    Run run{start->only(lane), {}};
    const auto none = std::make_shared<Signals>();
    for (const auto& [arguments, enabled] : steps) {
      if (enabled.test(lane)) run.steps.push_back(Frame{{}, none, arguments}.only(lane).arguments);
    }
    cut_down(instance, is_safe, run);
    return describe(instance, run);
  }
  return std::nullopt;
}

BoundedSearch search(FiniteInstance& instance, std::size_t depth, std::size_t conflicts, bool notes_left_out) {
  const Wire is_safe = all_goals(instance);
  Unrolling unrolling(instance);
  unrolling.require({instance.is_initial()});
  BoundedSearch result;
  for (; result.depth <= depth && unrolling.conflicts_spent() < conflicts; ++result.depth) {
    const Unrolling::Fact broken{!is_safe, result.depth};
    const Unrolling::Answer answer = unrolling.solve(std::array{broken}, conflicts - unrolling.conflicts_spent());
    if (answer == Unrolling::Answer::Unknown) break;
    if (answer == Unrolling::Answer::Possible) {
      Run run{unrolling.frame(0), {}};
      for (std::size_t time = 0; time < result.depth; ++time) run.steps.push_back(unrolling.frame(time).arguments);
      result.found = describe(instance, run);
      break;
    }
    unrolling.require({is_safe, result.depth});
    while (notes_left_out && result.depth < depth &&
           unrolling.solve(std::array{Unrolling::Fact{instance.is_newly_left_out(), result.depth}}, conflicts) ==
               Unrolling::Answer::Possible) {
      const Frame frame = unrolling.frame(result.depth);
      Valuation valuation(instance.circuit());
      valuation.look_at(frame);
      instance.note_left_out(valuation);
    }
    unrolling.require({instance.is_enabled(), result.depth});
  }
  return result;
}

std::optional<Finding> break_induction(FiniteInstance& instance, const Claim& goal) {
  Obligations& obligations = instance.obligations();
  TermPool& terms = instance.terms();
  Unrolling unrolling(instance);
  unrolling.require({all_goals(instance)});
  for (const Claim& known : obligations.known_claims()) unrolling.require({instance.holds(known.body, true)});
  unrolling.require({!instance.holds(goal.body, true, true), 1});
  // As many cells as possible get their first value, which they also have outside the instance.
  std::vector<Unrolling::Fact> plain;
  if (unrolling.solve(plain, kConflictsForStep) != Unrolling::Answer::Possible) return std::nullopt;
  for (const Role role : {Role::Latch, Role::Choice}) {
    for (const Cell& cell : instance.cells(role)) plain.push_back({instance.encode(cell.term).is(cell.values[0])});
  }
  for (Unrolling::Answer answer{};
       (answer =
            unrolling.solve(plain, kConflictsForStep - std::min(kConflictsForStep, unrolling.conflicts_spent()))) !=
       Unrolling::Answer::Possible;) {
    const auto refused = std::find_if(plain.rbegin(), plain.rend(), [&](Unrolling::Fact fact) {
      return answer == Unrolling::Answer::Impossible && unrolling.was_needed(fact);
    });
    if (refused == plain.rend()) return std::nullopt;
    plain.erase(std::next(refused).base());
  }
  const Frame before = unrolling.frame(0);
  Valuation valuation(instance.circuit());
  const Frame after = successor(instance, valuation, before);
  valuation.look_at(after);
  const Id violated = false_instance(instance, goal, valuation);

  const Id state = obligations.prover().names().element(terms[instance.state()].sort, 0);
  Finding finding{{}, instance.table(Role::Choice, *before.choices, 0)};
  for (const Replacement& latch : instance.table(Role::Latch, before.latches, 0))
    finding.choices.push_back({terms.replace(latch.from, {{instance.state(), state}}), latch.to});
  std::ranges::copy(open_calls(instance, before, state), std::back_inserter(finding.choices));
  ModelReader reader(obligations.prover(), finding.choices);
  const Id step = instance.step(before, 0, state);
  if (reader.evaluate(terms.replace(violated, {{goal.state, step}})) != Id::False) return std::nullopt;
  reader.evaluate(terms.replace(violated, {{goal.state, state}}));
  const std::vector<Id> observed = latches_of(instance);
  for (std::size_t i = 0; i < observed.size(); ++i) {
    const Cell& cell = instance.cells(Role::Latch)[i];
    if (cell.get(before.latches, 0) == cell.get(after.latches, 0)) continue;
    for (const Id each : {state, step}) reader.evaluate(terms.replace(observed[i], {{goal.state, each}}));
  }
  Ids held;
  for (const std::vector<Claim>* claims : {&obligations.goals(), &obligations.known_claims()}) {
    for (const Claim& claim : *claims) held.push_back(obligations.at(claim, state));
  }
  if (!holds_beyond(instance, finding.choices, as_span(held))) return std::nullopt;
  finding.counterexample =
      show_step(obligations, reader.normaliser, reader.read, state, step, terms.head(step).op->name.str());
  finding.counterexample.violated = terms.to_expr(violated);
  return finding;
}

}  // namespace doppio::solve::finite

#include "prove/invariant/plan.h"

#include <bit>
#include <numeric>

#include "prove/invariant/reachability.h"

namespace doppio::solve {
namespace {

constexpr unsigned kLargestArgumentOfPlan = 8;
constexpr std::uint64_t kStepsForArguments = 6000;
constexpr std::size_t kModelsToTry = 3;
constexpr std::size_t kStepsToTry = 60;
constexpr std::size_t kObservationsToTry = 256;

class Performance {
 public:
  Performance(const Plan& plan, Obligations& obligations, Actions& actions, Narrowing& narrowing, Normaliser& concrete)
      : plan_(plan),
        obligations_(obligations),
        actions_(actions),
        narrowing_(narrowing),
        normaliser_(concrete),
        terms_(concrete.terms()),
        finder_(concrete),
        state_(actions.state()) {}

  std::optional<Counterexample> run() {
    // The run itself gives values to the unknowns that name observations.
    std::vector<Id> late;
    for (const Observed& need : plan_.open.facts) {
      for (const Id side : terms_[need.formula].args) {
        if (terms_[side].shape == Shape::Unknown) late.push_back(side);
      }
    }
    const Id start = normaliser_.prover().names().on_unknowns(obligations_.initial_state(), Id::None);
    // So that the elements are numbered much as they appear in the run.
    std::vector<std::size_t> steps(plan_.calls.size());
    std::iota(steps.begin(), steps.end(), 0);
    std::ranges::stable_sort(steps, std::greater(), [&](std::size_t step) { return std::popcount(plan_.later[step]); });
    Ids parts;
    for (const std::size_t step : steps) parts.push_back(plan_.calls[step]);
    parts.push_back(start);
    parts.insert(parts.end(), plan_.open.constraints.begin(), plan_.open.constraints.end());
    Replacements values;
    Ids others;
    for (const Id unknown : unknowns_of(parts)) {
      if (contains(late, unknown)) continue;
      const Id value = new_value(terms_[unknown].sort);
      if (value == Id::None) others.push_back(unknown);
      if (value != Id::None) values.push_back({unknown, value});
    }
    Ids demands{axioms_to_meet(finder_, normaliser_.prover(), elements_)};
    for (const Id constraint : plan_.open.constraints) {
      if (std::ranges::none_of(late, [&](Id unknown) { return terms_.occurs(unknown, constraint); }))
        demands.push_back(terms_.replace(constraint, values));
    }
    // The plan has taken different unknowns for different values.
    Ids apart = demands;
    for (auto one = others.begin(); one != others.end(); ++one) {
      for (auto other = others.begin(); other != one; ++other) {
        if (terms_[*one].sort == terms_[*other].sort) apart.push_back(terms_.negate(terms_.same(*one, *other)));
      }
    }
    for (const Ids& formula : {apart, demands}) {
      choose(terms_.all(formula), others, values, kModelsToTry, [&](const Replacements& all) {
        tries_ = 0;
        start_ = normaliser_.evaluate(terms_.replace(start, all));
        return go_on(start_, 0, all);
      });
      if (found_ || apart.size() == demands.size()) break;
    }
    return std::move(found_);
  }

 private:
  std::vector<Id> unknowns_of(const Ids& parts) {
    std::vector<Id> found;
    for (const Id part : parts)
      terms_.collect(
          part, [&](Id term) { return terms_[term].shape == Shape::Unknown && term != state_; }, found);
    return found;
  }

  // One that differs from all others so far; None if the sort has no simple supply of those.
  Id new_value(SortId sort) {
    const Values& values = normaliser_.values();
    if (finder_.has_elements(sort)) {
      elements_ = std::max(elements_, ++used_[sort]);
      return normaliser_.prover().names().element(sort, used_[sort] - 1);
    }
    if (values.vocabulary().is_builtin(sort) || values.cases(sort).size() != 1 || values.is_recursive(sort))
      return Id::None;
    const Id pattern = values.cases(sort)[0];
    Replacements parts;
    for (const Id variable : terms_.leaves(pattern, Shape::Variable)) {
      if (terms_[variable].sort == sort) return Id::None;
      parts.push_back({variable, new_value(terms_[variable].sort)});
      if (parts.back().to == Id::None) return Id::None;
    }
    return terms_.replace(pattern, parts);
  }

  // Visits `values`, with some more for `unknowns` that satisfy the formula.
  bool choose(Id formula, const Ids& unknowns, const Replacements& values, std::size_t most,
              FunctionRef<bool(const Replacements&)> visit) {
    finder_.find(formula, unknowns, {elements_, kLargestArgumentOfPlan, kStepsForArguments}, [&](const Model& model) {
      // A run that turns on a missing equation is no attack on what the author meant.
      const auto is_observation = [&](const Replacement& call) {
        return contains(actions_.observers(), terms_[call.from].symbol);
      };
      if (std::ranges::any_of(model.interpretation, is_observation)) return --most == 0;
      Replacements more;
      for (std::size_t i = 0; i < unknowns.size(); ++i) more.push_back({unknowns[i], model.values[i]});
      Replacements interpretation = interpretation_;
      interpretation.insert(interpretation.end(), model.interpretation.begin(), model.interpretation.end());
      const ScopedValue chosen(interpretation_, std::move(interpretation));
      return visit(composed(values, more)) || --most == 0;
    });
    return found_.has_value();
  }

  Replacements composed(Replacements first, const Replacements& second) {
    for (Replacement& binding : first) binding.to = terms_.replace(binding.to, second);
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  // Tries each step that may come next. `done` is the set of those that led to `state`.
  bool go_on(Id state, std::uint32_t done, const Replacements& values) {
    for (Plan::Moment step = plan_.size(); step-- > 0 && !found_;) {
      bool is_ready = (done >> step & 1U) == 0;
      for (Plan::Moment other = 0; other < plan_.size(); ++other)
        is_ready &= !plan_.precedes(other, step) || (done >> other & 1U) != 0;
      if (is_ready && ++tries_ <= kStepsToTry) take(step, state, done, values);
    }
    return found_.has_value();
  }

  void take(Plan::Moment step, Id state, std::uint32_t done, const Replacements& values) {
    const Id call = terms_.replace(plan_.calls[step], values);
    std::vector<Observed> goals{{step == Plan::kEnd ? terms_.negate(call) : actions_.guard(call)}};
    for (const Observed& need : plan_.open.facts) {
      if (need.moment == step) goals.push_back({terms_.replace(need.formula, values)});
    }
    for (Observed& goal : goals) goal.formula = terms_.replace(goal.formula, {{state_, state}});
    const std::vector<Solution> solutions = narrowing_.solve({.unknowns = plan_.open.unknowns}, std::move(goals));
    if (solutions.empty()) return;
    const std::vector<Id> rest = unknowns_of({terms_.replace(call, solutions[0].bindings)});
    choose(terms_.all(solutions[0].constraints), Ids(rest.begin(), rest.end()), composed(values, solutions[0].bindings),
           1, [&](const Replacements& all) {
             Id chosen = terms_.replace(plan_.calls[step], all);
             if (step == Plan::kEnd) return finish(chosen);
             Ids args = terms_[chosen].args;
             for (Id& arg : args) arg = normaliser_.evaluate(arg);
             run_.push_back(chosen = terms_.with_args(chosen, std::move(args)));
             go_on(after(chosen, state), done | 1U << step, all);
             run_.pop_back();
             return true;
           });
  }

  Id after(Id formula, Id state) { return normaliser_.evaluate(terms_.replace(formula, {{state_, state}})); }

  bool breaks(const Ids& run, Id claim) {
    Id state = start_;
    for (const Id call : run) state = after(call, state);
    return after(claim, state) == Id::False;
  }

  bool finish(Id claim) {
    Ids run = run_;
    if (!breaks(run, claim)) return false;
    for (std::size_t i = run.size(); i-- > 0;) {
      Ids shorter = run;
      shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(i));
      if (breaks(shorter, claim)) run = std::move(shorter);
    }
    const std::vector<Id> observed = observations_of(run, claim);
    found_ = {{snapshot(obligations_, normaliser_, observed, start_)},
              terms_.to_expr(terms_.replace(claim, {{state_, obligations_.state_variable()}})),
              to_case(terms_, interpretation_)};
    Id state = start_;
    for (const Id call : run) {
      found_->states.push_back(snapshot(obligations_, normaliser_, observed, terms_.replace(call, {{state_, state}})));
      found_->states.back().step = terms_.head(call).op->name.str();
      state = after(call, state);
    }
    return true;
  }

  // The observers, at those of the values in the run where it changes them.
  std::vector<Id> observations_of(const Ids& run, Id claim) {
    Ids states{start_};
    Ids mentioned = terms_[claim].args;
    for (const Id call : run) {
      states.push_back(after(call, states.back()));
      mentioned.insert(mentioned.end(), terms_[call].args.begin(), terms_[call].args.end());
    }
    const auto at = [&](Id observer, Id state) {
      return normaliser_.evaluate(terms_.replace(observer, {{obligations_.state_variable(), state}}));
    };
    for (const Id observer : obligations_.observers()) {
      if (terms_[observer].args.size() == 1) mentioned.push_back(at(observer, states.back()));
    }
    std::vector<Id> values;
    for (const Id term : mentioned)
      terms_.collect(
          term, [&](Id part) { return normaliser_.is_value(part); }, values);
    std::vector<Id> found;
    for (const Id observer : obligations_.observers()) {
      std::vector<Id> calls{observer};
      for (const Id variable : terms_.leaves(observer, Shape::Variable)) {
        if (variable == obligations_.state_variable()) continue;
        std::vector<Id> narrower;
        for (const Id call : calls) {
          for (const Id value : values) {
            if (terms_.sorts().leq(terms_[value].sort, terms_[variable].sort) && narrower.size() < kObservationsToTry)
              narrower.push_back(terms_.replace(call, {{variable, value}}));
          }
        }
        calls = std::move(narrower);
      }
      std::ranges::copy_if(calls, std::back_inserter(found), [&](Id call) {
        const auto differs = [&](Id state) { return at(call, state) != at(call, start_); };
        return call == observer || std::ranges::any_of(states, differs);
      });
    }
    return found;
  }

  const Plan& plan_;
  Obligations& obligations_;
  Actions& actions_;
  Narrowing& narrowing_;
  Normaliser& normaliser_;
  TermPool& terms_;
  ModelFinder finder_;
  Id state_;
  Id start_ = Id::None;
  HashMap<SortId, std::size_t> used_;
  std::size_t elements_ = 2;
  std::size_t tries_ = 0;
  Ids run_;
  Replacements interpretation_;
  std::optional<Counterexample> found_;
};

}  // namespace

std::optional<Counterexample> carry_out(const Plan& plan, Obligations& obligations, Actions& actions,
                                        Narrowing& narrowing, Normaliser& concrete) {
  return Performance(plan, obligations, actions, narrowing, concrete).run();
}

}  // namespace doppio::solve

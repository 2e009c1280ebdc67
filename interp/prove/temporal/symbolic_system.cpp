#include "prove/temporal/symbolic_system.h"

#include <fmt/format.h>

#include <cassert>

#include "explore/temporal/formula_parser.h"
#include "kernel/kernel.h"
#include "prove/temporal/enabling.h"
#include "term/expr_theory.h"

namespace doppio::temporal {
namespace {

constexpr Effort kLittleEffort{.cases = 500, .induction = false, .counter_model = false};

// What the variables stand for that the condition defines by `V := T`.
Substitution definitions_in(const Signature& signature, const logic::Step& step) {
  Substitution definitions;
  const auto is_open = [&](const Expr& part) { return part.is_variable() && !occurs_in(part, step.before); };
  for (const Expr& given : step.condition ? flatten(signature, SymbolId::And, step.condition) : Exprs()) {
    const Expr part = substitute(given, definitions);
    if (has_builtin_head(part, Builtin::Identical) && is_open(part.arg(0)) && !any_subterm(part.arg(1), is_open) &&
        signature.sorts().leq(signature.sort_of(part.arg(1)), signature.sort_of(part.arg(0)))) {
      definitions.push_back({part.arg(0), part.arg(1)});
    }
  }
  return definitions;
}

}  // namespace

SymbolicSystem::SymbolicSystem(const Claim& claim, Engine& engine, const Knowledge& knowledge,
                               std::vector<Demand> wanted, Exprs reserved)
    : claim_(claim),
      engine_(engine),
      scratch_(Module::open(claim.module)),
      logic_(*scratch_),
      demands_(std::move(wanted)),
      parameters_(std::move(reserved)) {
  for (const Expr& parameter : claim.parameters()) add_unique(parameters_, parameter);
  for (const Demand& demand : demands_) {
    for (const Expr& term : demand.process) collect_free_variables(term, parameters_);
  }
  add_unique(parameters_, claim.state);
  for (const Expr& parameter : parameters_) taken_names_.insert(parameter.name());
  add_named_demands();
  GraphArgument base(claim.module, engine);
  lemmas_ = knowledge.theorems().lemmas(base.reading());
  for (const TheoremPtr& invariant : invariants_for(claim, base.reading(), knowledge))
    (invariant->provisos().empty() ? invariants_ : reserve_).push_back(invariant);
  const logic::Steps all = logic::rule_steps(base.reading(), claim.state.sort(), claim.start);
  if (!all.uncovered.empty()) throw UnlistedSteps(all.uncovered[0]);
  for (const logic::Step& step : all.steps) {
    Exprs variables = variables_of(step.before);
    collect_variables(step.condition, variables);
    for (const Expr& variable : variables) taken_names_.insert(variable.name());
  }
  std::vector<Exprs> enablings(demands_.size());
  Exprs any_step;
  for (const logic::Step& step : all.steps) add_transitions(step, base, enablings, any_step);
  add_variants();
  for (const Exprs& ways : enablings) enablings_.push_back(logic_.any(ways));
  liveliness_ = logic_.any(any_step);
  argument_.emplace(scratch_, engine);
  for (const TheoremPtr& premise : base.premises()) argument_->assume(premise);
  for (const TheoremPtr& invariant : invariants_) argument_->assume(invariant);
}

void SymbolicSystem::add_named_demands() {
  constexpr std::size_t kMostProcesses = 4;
  Exprs values = parameters_;
  std::erase(values, claim_.state);
  for (const Expr& assertion : claim_.formulas.assertions()) {
    any_subterm(assertion, [&](const Expr& part) {
      if (part.is_ground() && part.args().empty()) add_unique(values, part);
      return false;
    });
  }
  const Signature& signature = claim_.module->signature();
  for (const LabelledRule& rule : claim_.fairness.rules()) {
    for (const LabelledRule::Share& share : rule.shares) {
      std::vector<Exprs> choices{{}};
      for (const Expr& variable : share.process) {
        for (const Exprs& choice : std::exchange(choices, {})) {
          for (const Expr& value : values) {
            if (choices.size() < kMostProcesses &&
                signature.sorts().leq(signature.sort_of(value), signature.sort_of(variable)))
              choices.emplace_back(choice).push_back(value);
          }
        }
      }
      for (const Exprs& choice : choices) add_unique(demands_, Demand{share.label, choice});
    }
  }
}

// One transition for each set of demands that the step may meet.
void SymbolicSystem::add_transitions(const logic::Step& given, GraphArgument& base, std::vector<Exprs>& enablings,
                                     Exprs& any_step) {
  Exprs variables = variables_of(given.before);
  collect_variables(given.condition, variables);
  Substitution apart;
  for (const Expr& variable : variables) {
    if (contains(parameters_, variable)) apart.push_back({variable, twin_of(variable)});
  }
  const Substitution definitions = definitions_in(scratch_->signature(), given);
  const auto adapted = [&](const Expr& term) { return substitute(substitute(term, definitions), apart); };
  const logic::Step step{given.name, adapted(given.before), adapted(given.after),
                         given.condition ? adapted(given.condition) : Expr(), given.rule};
  steps_.push_back(step);
  const LabelledRule& rule = claim_.fairness.rule(step.rule);
  const Expr is_enabled =
      Expr::application(define_enabling(*scratch_, base.reading(), claim_.state.sort(), step, {}), {claim_.state});
  any_step.push_back(is_enabled);
  std::vector<Transition> cases{
      {rule.names[0], &rule, step.before, step.after, step.condition ? Exprs{step.condition} : Exprs()}};
  for (const LabelledRule::Share& share : rule.shares) {
    Exprs process;
    for (const Expr& variable : share.process) process.push_back(adapted(variable));
    const Operator* enabled =
        process.empty() ? nullptr : define_enabling(*scratch_, base.reading(), claim_.state.sort(), step, process);
    for (std::uint32_t demand = 0; demand < demands_.size(); ++demand) {
      if (demands_[demand].label != share.label) continue;
      Exprs args{claim_.state};
      Exprs is_chosen;
      for (std::size_t i = 0; i < process.size(); ++i) {
        args.push_back(demands_[demand].process[i]);
        is_chosen.push_back(logic_.same(process[i], claim_.at(args.back(), step.before)));
      }
      enablings[demand].push_back(enabled ? Expr::application(enabled, args) : is_enabled);
      for (Transition& other : std::exchange(cases, {})) {
        Transition chosen = other;
        chosen.meets.push_back(demand);
        chosen.conditions.insert(chosen.conditions.end(), is_chosen.begin(), is_chosen.end());
        const Question is_empty{logic_.truth(false), chosen.conditions};
        if (other.meets.empty() || !base.ask(is_empty, kLittleEffort).proved()) cases.push_back(std::move(chosen));
        other.conditions.push_back(logic_.negated(logic_.all(is_chosen)));
        if (!process.empty()) cases.push_back(std::move(other));
      }
    }
  }
  transitions_.insert(transitions_.end(), cases.begin(), cases.end());
}

void SymbolicSystem::add_variants() {
  const std::size_t plain = transitions_.size();
  for (std::uint32_t demand = 0; demand < demands_.size(); ++demand) {
    const Exprs& process = demands_[demand].process;
    if (std::ranges::none_of(process, [&](const Expr& term) { return occurs_in(claim_.state, term); })) continue;
    for (std::size_t index = 0; index < plain; ++index) {
      Transition variant = transitions_[index];
      Exprs unchanged;
      for (const Expr& term : process)
        unchanged.push_back(logic_.same(claim_.at(term, variant.before), claim_.at(term, variant.after)));
      variant.conditions.push_back(logic_.negated(logic_.all(unchanged)));
      variant.meets = {demand};
      variant.variant_of = index;
      transitions_.push_back(std::move(variant));
    }
  }
}

bool SymbolicSystem::is_enabling(const Expr& term) const {
  return std::ranges::any_of(scratch_->own_operators(), [&](const auto& op) { return op.get() == term.op(); });
}

Expr SymbolicSystem::fresh_variable(const Sort* sort, std::string_view stem) {
  const std::string letter(stem.empty() ? sort->name.view().substr(0, 1) : stem);
  for (std::size_t number = 1;; ++number) {
    const Name name(fmt::format("{}{}", letter, number));
    if (taken_names_.insert(name).second) return Expr::variable(name, sort);
  }
}

Expr SymbolicSystem::twin_of(const Expr& variable) {
  Expr& twin = twins_[variable];
  if (!twin) twin = fresh_variable(variable.sort(), variable.name().str() + "'");
  return twin;
}

// Assumes that `state` is an instance of `shape`. With `apart`, the shape's variables get other names.
void SymbolicSystem::place(const Expr& shape, const Expr& state, bool apart, Substitution& values,
                           Situation& situation) {
  budget::poll();
  const Signature& signature = scratch_->signature();
  if (shape.is_variable() &&
      (shape == claim_.state || signature.sorts().leq(signature.sort_of(state), signature.sort_of(shape))))
    return values.push_back({shape, state});
  if (has_free_head(reading(), shape) && has_free_head(reading(), state)) {
    situation.is_impossible |= signature.symbol_of(shape) != signature.symbol_of(state);
    for (std::size_t i = 0; i < shape.args().size() && !situation.is_impossible; ++i)
      place(shape.arg(i), state.arg(i), apart, values, situation);
    return;
  }
  Substitution renaming;
  for (const Expr& variable : variables_of(shape)) renaming.push_back({variable, apart ? twin_of(variable) : variable});
  situation.assumptions.push_back(logic_.same(substitute(shape, renaming), state));
  values.insert(values.end(), renaming.begin(), renaming.end());
}

Situation SymbolicSystem::at_start() {
  if (claim_.start) return {.after = claim_.start};
  return {.after = claim_.state, .assumptions = {claim_.initial_condition}};
}

Situation SymbolicSystem::inside(const Region& region) {
  return {.before = region.shape, .after = region.shape, .assumptions = region.constraints};
}

Situation SymbolicSystem::stepping(const Region& from, const Transition& transition) {
  Situation situation{.before = transition.before, .after = transition.after};
  place(from.shape, transition.before, false, situation.source, situation);
  if (situation.is_impossible) return situation;
  situation.assumptions.insert(situation.assumptions.end(), transition.conditions.begin(), transition.conditions.end());
  for (const Expr& constraint : from.constraints)
    situation.assumptions.push_back(substitute(constraint, situation.source));
  return situation;
}

Situation SymbolicSystem::into(Situation situation, const Region& target) {
  if (!situation.is_impossible) place(target.shape, situation.after, true, situation.target, situation);
  if (situation.is_impossible) return situation;
  for (const Expr& constraint : target.constraints)
    situation.assumptions.push_back(substitute(constraint, situation.target));
  return situation;
}

std::vector<Hypothesis> SymbolicSystem::instances(const std::vector<TheoremPtr>& invariants, const Expr& state) const {
  std::vector<Hypothesis> found;
  if (!state) return found;
  for (const TheoremPtr& invariant : invariants) {
    for (const Operator* predicate : std::get<kernel::Invariant>(invariant->statement()).predicates) {
      Hypothesis& known = found.emplace_back(Hypothesis{predicate->name.str(), {}, {}});
      known.formula = logic::invariant_at(scratch_->signature(), predicate, claim_.state.sort(), state, &known.bound);
    }
  }
  return found;
}

Answer SymbolicSystem::ask(const Situation& situation, const Expr& goal, Effort effort) {
  if (situation.is_impossible) return {.status = Answer::Status::Proved};
  Question question{goal, situation.assumptions, lemmas_};
  std::ranges::copy(instances(invariants_, situation.before), std::back_inserter(question.hypotheses));
  std::ranges::copy(situation.exclusions, std::back_inserter(question.hypotheses));
  Answer answer = argument_->ask(question, effort);
  if (!answer.proved() && situation.before && !reserve_.empty()) {
    std::ranges::copy(instances(reserve_, situation.before), std::back_inserter(question.hypotheses));
    answer = argument_->ask(question, effort);
    if (answer.proved()) {
      for (const TheoremPtr& invariant : std::exchange(reserve_, {}))
        argument_->assume(invariants_.emplace_back(invariant));
    }
  }
  for (const std::string& name : answer.used) add_unique(used_, name);
  return answer;
}

bool SymbolicSystem::shows(const Situation& situation, const Expr& goal) {
  return ask(situation, goal, kLittleEffort).proved();
}

logic::Ids SymbolicSystem::guards_of(const Situation& situation) {
  logic::TermPool& terms = reading().terms();
  logic::Ids guards;
  for (const Expr& assumption : situation.assumptions)
    guards.push_back(terms.intern(assumption, logic::Shape::Unknown));
  for (const Hypothesis& known : instances(invariants_, situation.before))
    guards.push_back(kernel::intern_hypothesis(terms, known));
  return guards;
}

// Regions hold only values of the sort of states, so each step has to lead to one.
Conclusion SymbolicSystem::conclude(const std::vector<Region>& regions) {
  assert(std::ranges::all_of(regions, [](const Region& region) { return static_cast<bool>(region.shape); }));
  const Sort* state = claim_.state.sort();
  std::vector<logic::Root> roots{claim_.start ? logic::Root{claim_.start, claim_.span, {}, state}
                                              : logic::Root{claim_.initial_condition, claim_.span}};
  for (const logic::Step& step : steps_) roots.push_back(unevaluated_root(step.before));
  for (const Region& region : regions) {
    for (const Expr& assertion : claim_.formulas.assertions())
      roots.push_back({claim_.at(assertion, region.shape), claim_.span, guards_of(inside(region))});
    for (const logic::Step& step : steps_) {
      Situation situation = stepping(region, {step.name, nullptr, step.before, step.after, {}});
      if (situation.is_impossible) continue;
      if (step.condition) {
        roots.push_back({step.condition, step.rule->span, guards_of(situation)});
        situation.assumptions.push_back(step.condition);
      }
      roots.push_back({step.after, step.rule->span, guards_of(situation), state});
    }
  }
  return argument_->conclude(kernel::Temporal{}, std::move(roots));
}

}  // namespace doppio::temporal

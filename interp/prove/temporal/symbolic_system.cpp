#include "prove/temporal/symbolic_system.h"

#include <fmt/core.h>

#include "explore/temporal/formula_parser.h"
#include "prove/temporal/enabling.h"
#include "support/diagnostic.h"
#include "term/expr_theory.h"

namespace doppio::temporal {
namespace {

constexpr Effort kLittleEffort{.cases = 500, .induction = false, .counter_model = false};

// What the variables stand for that the condition defines by `V := T`.
Substitution definitions_in(const Signature& signature, const SymbolicStep& step) {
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
      knowledge_(knowledge),
      scratch_(Module::open(claim.module)),
      logic_(*scratch_),
      demands_(std::move(wanted)),
      parameters_(std::move(reserved)),
      lemmas_(knowledge.lemmas(claim.module)),
      invariants_(invariants_for(claim, knowledge)) {
  for (const Expr& parameter : claim.parameters()) add_unique(parameters_, parameter);
  for (const Demand& demand : demands_) {
    for (const Expr& term : demand.process) collect_free_variables(term, parameters_);
  }
  add_unique(parameters_, claim.state);
  for (const Expr& parameter : parameters_) taken_names_.insert(parameter.name());
  add_named_demands();
  Solver base(claim.module, engine);
  if (const std::string reason = base.contradiction(); !reason.empty()) throw OutOfReach(reason);
  const SymbolicSteps all = rule_steps(base, claim.state.sort(), claim.start);
  if (!all.uncovered.empty()) {
    throw OutOfReach(fmt::format("the places where the rule {} applies in a state cannot be listed",
                                 quote(rule_name(*all.uncovered[0]))));
  }
  for (const SymbolicStep& step : all.steps) {
    Exprs variables = variables_of(step.before);
    collect_variables(step.condition, variables);
    for (const Expr& variable : variables) taken_names_.insert(variable.name());
  }
  std::vector<Exprs> enablings(demands_.size());
  Exprs any_step;
  for (const SymbolicStep& step : all.steps) add_transitions(step, base, enablings, any_step);
  add_variants();
  for (const Exprs& ways : enablings) enablings_.push_back(logic_.any(ways));
  liveliness_ = logic_.any(any_step);
  trusted_ = base.trusted();
  solver_.emplace(scratch_, engine);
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
void SymbolicSystem::add_transitions(const SymbolicStep& given, Solver& base, std::vector<Exprs>& enablings,
                                     Exprs& any_step) {
  Exprs variables = variables_of(given.before);
  collect_variables(given.condition, variables);
  Substitution apart;
  for (const Expr& variable : variables) {
    if (contains(parameters_, variable)) apart.push_back({variable, twin_of(variable)});
  }
  const Substitution definitions = definitions_in(scratch_->signature(), given);
  const auto adapted = [&](const Expr& term) { return substitute(substitute(term, definitions), apart); };
  const SymbolicStep step{given.name, adapted(given.before), adapted(given.after),
                          given.condition ? adapted(given.condition) : Expr(), given.rule};
  const LabelledRule& rule = claim_.fairness.rule(step.rule);
  const Expr is_enabled =
      Expr::application(define_enabling(*scratch_, base, claim_.state.sort(), step, {}), {claim_.state});
  any_step.push_back(is_enabled);
  std::vector<Transition> cases{
      {rule.names[0], &rule, step.before, step.after, step.condition ? Exprs{step.condition} : Exprs()}};
  for (const LabelledRule::Share& share : rule.shares) {
    Exprs process;
    for (const Expr& variable : share.process) process.push_back(adapted(variable));
    const Operator* enabled =
        process.empty() ? nullptr : define_enabling(*scratch_, base, claim_.state.sort(), step, process);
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

// Work on another layer of the module may have come between.
Solver& SymbolicSystem::solver() {
  std::ignore = scratch_->theory();
  return *solver_;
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
  if (has_free_head(solver(), shape) && has_free_head(solver(), state)) {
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

Answer SymbolicSystem::ask(const Situation& situation, const Expr& goal, Effort effort) {
  if (situation.is_impossible) return {.status = Answer::Status::Proved};
  Question question{goal, situation.assumptions, lemmas_};
  for (const Operator* invariant : situation.before ? invariants_ : std::vector<const Operator*>())
    question.hypotheses.push_back(
        invariant_at(scratch_->signature(), invariant, claim_.state.sort(), situation.before));
  question.hypotheses.insert(question.hypotheses.end(), situation.exclusions.begin(), situation.exclusions.end());
  Answer answer = solver().ask(question, effort);
  for (const std::string& name : answer.used) add_unique(used_, name);
  return answer;
}

bool SymbolicSystem::shows(const Situation& situation, const Expr& goal) {
  return ask(situation, goal, kLittleEffort).proved();
}

std::vector<std::string> SymbolicSystem::trusted() {
  std::vector<std::string> all = trusted_;
  for (const std::string& item : solver().trusted()) {
    // The equations that say what is enabled are right by construction.
    const auto is_named = [&](const auto& op) { return item.find("`" + op->name.str() + "`") != std::string::npos; };
    if (std::ranges::none_of(scratch_->own_operators(), is_named)) add_unique(all, item);
  }
  for (const std::string& name : used_) {
    for (const std::string& item : knowledge_.trusted_by(claim_.module, name)) add_unique(all, item);
  }
  return all;
}

}  // namespace doppio::temporal

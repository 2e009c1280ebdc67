#include "prove/invariant/obligations.h"

#include <fmt/core.h>

#include "support/diagnostic.h"

namespace doppio::solve {
namespace {

const Sort* state_argument(const SortOrder& sorts, const Operator* predicate, SortId initial, Span span) {
  for (const Sort* argument : predicate->arguments) {
    if (!sorts.same_kind(sorts.id(argument), initial)) continue;
    if (sorts.leq(initial, sorts.id(argument))) return argument;
    break;
  }
  throw Error(span, fmt::format("{} takes no argument of the sort {} of the initial states",
                                quote(predicate->name.view()), quote(sorts.display_name(initial))));
}

}  // namespace

System system_of(const Reading& reading, const VerifyRequest& request) {
  const SortOrder& sorts = reading.terms().sorts();
  const SortId initial = request.initial_state ? reading.terms().signature().sort_of(request.initial_state)
                                               : sorts.id(request.initial_predicate->arguments[0]);
  const Sort* state = nullptr;
  for (const Operator* predicate : request.predicates) {
    const Sort* sort = state_argument(sorts, predicate, initial, request.span);
    if (!state || sorts.leq(sorts.id(state), sorts.id(sort))) state = sort;
  }
  System system = read_system(reading, state, {request.initial_state, request.initial_predicate});
  const bool has_further_origins = system.style == System::Style::Observational && system.origins.size() > 1;
  if (!system.moves.steps.empty() || !system.moves.uncovered.empty() || has_further_origins) return system;
  const std::string sort_name = quote(sorts.display_name(sorts.id(state)));
  if (system.style == System::Style::Rules) {
    throw Error(request.span,
                fmt::format("{} has no transition rule that applies to a {}", quote(request.module->title), sort_name),
                "an observational transition system starts from a constant");
  }
  throw Error(request.span, fmt::format("{} has no transition rules, and no actions", sort_name),
              "an action is an operator that takes a state and gives a new one");
}

Obligations::Obligations(Bench& bench, const VerifyRequest& request, const Knowledge& knowledge)
    : terms_(bench.reading.terms()),
      system_(system_of(bench.reading, request)),
      prover_(bench,
              {.opaque = has_actions() ? terms_.sorts().id(system_.state) : SortId::Universal, .keeps_lemmas = true}),
      known_theorems_(knowledge.theorems().invariants(bench.reading, system_)) {
  if (request.initial_state) initial_state_ = terms_.intern(request.initial_state, Shape::Unknown);
  for (const Operator* predicate : request.predicates) goals_.push_back(claim_of(predicate));
  std::vector<const Operator*> seen = request.predicates;
  for (const TheoremPtr& theorem : known_theorems_) {
    for (const Operator* predicate : std::get<kernel::Invariant>(theorem->statement()).predicates) {
      if (!contains(seen, predicate)) known_.push_back(claim_of(seen.emplace_back(predicate)));
    }
  }
  for (const Operator* predicate : request.assumed) {
    if (!contains(seen, predicate)) known_.push_back(claim_of(assumed_.emplace_back(predicate)));
  }
  bench.conditions.states = prover_.policy().opaque;
  bench.conditions.lemmas = knowledge.theorems().lemmas(bench.reading);
  for (const Hypothesis& lemma : bench.conditions.lemmas) lemmas_.push_back(prover_.recall(lemma));
  if (has_actions()) find_observers();
}

void Obligations::find_observers() {
  const Signature& signature = terms_.signature();
  const auto is_state = [&](SortId sort) { return terms_.sorts().same_kind(sort, prover_.policy().opaque); };
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < signature.symbol_count(); ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Rank& rank = signature.symbol(id).top();
    const auto looks_inside = [&](const Equation* equation) {
      return std::ranges::any_of(terms_[equation->lhs].args, [&](Id arg) {
        return is_state(terms_[arg].sort) && terms_[arg].shape == Shape::Application;
      });
    };
    if (signature.symbol(id).polymorphic || is_state(rank.result) ||
        std::ranges::count_if(rank.arguments, is_state) != 1 ||
        std::ranges::none_of(prover_.definitions(id), looks_inside)) {
      continue;
    }
    observers_.push_back(claim_of(rank.op).body);
  }
}

Claim Obligations::claim_of(const Operator* predicate) {
  const Expr state = Expr::variable(Name("state"), system_.state);
  return {predicate->name.str(), terms_.leaf(Shape::Variable, state),
          terms_.intern(invariant_at(terms_.signature(), predicate, system_.state, state), Shape::Variable)};
}

Id Obligations::at(const Claim& claim, Id state) {
  const Node& pattern = terms_[claim.state];
  if (pattern.shape == Shape::Variable) return terms_.replace(claim.body, {{claim.state, state}});
  if (!terms_.has_head(state, pattern.symbol)) return Id::None;
  Replacements parts;
  for (std::size_t i = 0; i < pattern.args.size(); ++i) parts.push_back({pattern.args[i], terms_[state].args[i]});
  return terms_.replace(claim.body, parts);
}

void Obligations::name(const Exprs& variables, Replacements& unknowns) {
  for (const Expr& variable : variables) {
    const std::string_view name = variable.name().view();
    const bool is_the_users = name.find('#') == std::string_view::npos;
    unknowns.push_back({terms_.leaf(Shape::Variable, variable),
                        prover_.names().fresh(terms_.sorts().id(variable.sort()), 0, is_the_users ? name : "")});
  }
}

StepObligation Obligations::make(std::size_t index, const Claim& goal, std::span<const Claim> assumed) {
  prover_.names().restart({});
  const std::size_t origins = system_.origins.size();
  const Step& step = index < origins ? system_.origins[index] : system_.moves.steps[index - origins];
  StepObligation obligation{step.name, {Id::None, {}, lemmas_}, step.before ? &step : nullptr};
  Problem& problem = obligation.problem;
  Exprs variables;
  for (const Expr* part : {&step.before, &step.after, &step.condition}) collect_variables(*part, variables);
  name(variables, obligation.unknowns);
  const auto instance = [&](const Expr& expr) {
    return terms_.replace(terms_.intern(expr, Shape::Variable), obligation.unknowns);
  };
  if (step.before) obligation.before = instance(step.before);
  obligation.after = instance(step.after);
  if (step.condition) problem.assumptions.push_back(instance(step.condition));
  if (!step.before && goal.state != state_variable())
    obligation.after = Normaliser(prover_, Normaliser::Mode::Symbolic).evaluate(obligation.after);
  const Id claimed = at(goal, obligation.after);
  Replacements parameters;
  for (const Id parameter : claimed == Id::None ? std::vector<Id>() : terms_.leaves(claimed, Shape::Variable))
    name({terms_[parameter].leaf}, parameters);
  problem.goal = claimed == Id::None ? Id::False : terms_.replace(claimed, parameters);
  for (const Replacement& parameter : parameters) {
    obligation.parameters.push_back(parameter.to);
    obligation.unknowns.push_back(parameter);
  }
  const auto assume = [&](const Claim& claim, Id state) {
    if (const Id formula = at(claim, state); formula != Id::None) problem.premises.push_back({claim.name, formula});
  };
  if (obligation.step) {
    if (const Id held = at(goal, obligation.before); held != Id::None) {
      problem.premises.push_back({goal.name, terms_.replace(held, parameters)});
    }
    for (const Claim& claim : assumed) assume(claim, obligation.before);
  }
  for (const Claim& claim : known_) {
    if (obligation.step) assume(claim, obligation.before);
    if (!obligation.step || !has_actions()) assume(claim, obligation.after);
  }
  return obligation;
}

}  // namespace doppio::solve

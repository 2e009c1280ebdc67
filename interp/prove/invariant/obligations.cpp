#include "prove/invariant/obligations.h"

#include <fmt/format.h>

#include "prove/invariant/relevance.h"
#include "solve/inference.h"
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
  const Sort* state = request.state_sort;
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
      witnesses_(request.witnesses),
      advice_(request.advice),
      system_(system_of(bench.reading, request)),
      prover_(bench,
              {.opaque = has_actions() ? terms_.sorts().id(system_.state) : SortId::Universal, .keeps_lemmas = true}),
      state_variable_(terms_.leaf(Shape::Variable, Expr::variable(Name("state"), system_.state))),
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
  const Expr state = terms_[state_variable_].leaf;
  const kernel::Property property =
      kernel::property_of(terms_.signature(), predicate, system_.state, state, witnesses_);
  Claim claim{predicate->name.str(), state_variable_, terms_.intern(kernel::skolemised(property), Shape::Variable)};
  if (!property.witnesses.empty()) claim.open = terms_.intern(property.formula, Shape::Variable);
  for (const Binding& witness : property.witnesses) {
    claim.witnesses.push_back(
        {terms_.leaf(Shape::Variable, witness.variable), terms_.intern(witness.value, Shape::Variable)});
  }
  return claim;
}

bool Obligations::seeks_witnesses() const {
  return std::ranges::any_of(goals_, [](const Claim& goal) { return goal.open != Id::None; });
}

Expr Obligations::formula_of(const Operator* predicate) const {
  return kernel::skolemised(kernel::property_of(terms_.signature(), predicate, system_.state,
                                                kernel::state_variable(system_.state), witnesses_));
}

// Matching finds no value for a variable that is only compared, so it is offered the numbers of the step and the next
// ones.
Attempt Obligations::try_numbers(const StepObligation& obligation, Effort effort) {
  constexpr std::size_t kMostInstances = 64;
  const Values& values = prover_.values();
  const Operator* successor = terms_.signature().builtin_operator(Builtin::Successor);
  if (!successor) return {};
  std::vector<Id> numbers{terms_.integer(0)};
  for (const Id observer : observers_)
    numbers.push_back(terms_.replace(observer, {{state_variable(), obligation.after}}));
  for (const Replacement& unknown : obligation.unknowns) numbers.push_back(unknown.to);
  std::erase_if(numbers, [&](Id term) { return terms_[term].has_variables || !values.is_integer(terms_[term].sort); });
  for (const Id number : std::vector(numbers))
    numbers.push_back(terms_.apply(terms_.signature().symbol_of(successor), {number}));
  std::vector<Replacements> choices(1);
  for (const Id variable : terms_.leaves(obligation.denial, Shape::Variable)) {
    if (!values.is_integer(terms_[variable].sort)) continue;
    for (const Replacements& earlier : std::exchange(choices, {})) {
      for (const Id number : numbers) {
        if (choices.size() < kMostInstances && values.membership(number, terms_[variable].sort) == Id::True)
          choices.emplace_back(earlier).push_back({variable, number});
      }
    }
  }
  if (choices.empty() || choices[0].empty()) return {};
  Problem wider = obligation.problem;
  for (const Replacements& choice : choices) wider.premises.push_back({"", terms_.replace(obligation.denial, choice)});
  Attempt attempt = prover_.prove(wider, effort);
  std::erase(attempt.answer.used, std::string());
  attempt.refutation.reset();  // It lacks the cuts below.
  kernel::Kernel& kernel = prover_.bench().kernel;
  Inference inference(prover_.reading(), kernel);
  for (const Replacements& choice : choices) {
    if (attempt.proof)
      attempt.proof = kernel.cut(inference.specialise(kernel.trivial(obligation.denial), choice), *attempt.proof);
  }
  return attempt;
}

Attempt Obligations::prove(const StepObligation& obligation, Effort effort) {
  constexpr std::size_t kCasesWithFewer = 500;
  constexpr std::size_t kManyPremises = 8;
  std::size_t tried = 0;
  for (const std::size_t strangers : {1U, 2U}) {
    if (effort.cases <= kCasesWithFewer || !has_actions() || !obligation.step ||
        obligation.problem.premises.size() < kManyPremises)
      break;
    const Problem fewer = with_close_premises(*this, obligation, strangers);
    if (std::exchange(tried, fewer.premises.size()) == fewer.premises.size() ||
        tried == obligation.problem.premises.size())
      continue;
    if (Attempt attempt = prover_.prove(fewer, {kCasesWithFewer, effort.induction}); attempt.proof) return attempt;
  }
  Attempt attempt = prover_.prove(obligation.problem, effort);
  if (!attempt.proof && obligation.denial != Id::None) {
    Attempt second = try_numbers(obligation, effort);
    if (second.proof) return second;
    std::ranges::move(second.answer.reasons, std::back_inserter(attempt.answer.reasons));
  }
  for (const Advice& advice : advice_) {
    if (attempt.proof) break;
    std::optional<kernel::Judgement> proof = advice(prover_, obligation);
    if (!proof) continue;
    attempt = {std::move(proof), {}, {}};
    for (const Premise& premise : obligation.problem.premises) {
      if (contains(attempt.proof->sequent().hypotheses, premise.formula)) add_unique(attempt.answer.used, premise.name);
    }
  }
  return attempt;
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
  if (goal.open != Id::None) {
    const auto at_state = [&](Id term, Id state) {
      return terms_.replace(terms_.replace(term, {{goal.state, state}}), parameters);
    };
    Replacements chosen = goal.witnesses;
    for (Replacement& witness : chosen)
      witness.to = at_state(witness.to, obligation.step ? obligation.before : obligation.after);
    problem.goal = terms_.replace(at_state(goal.open, obligation.after), chosen);
    obligation.denial = terms_.negate(at_state(goal.open, obligation.after));
    problem.premises.push_back({goal.name, obligation.denial});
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

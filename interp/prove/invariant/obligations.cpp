#include "prove/invariant/obligations.h"

#include <fmt/core.h>

#include "module/theory.h"
#include "support/diagnostic.h"

namespace doppio::symbolic {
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

Obligations::Obligations(Solver& solver, const VerifyRequest& request, const Knowledge& knowledge)
    : specification_(solver.specification()), terms_(specification_.activate()) {
  const SortOrder& sorts = terms_.sorts();
  const SortId initial = request.initial_state ? terms_.signature().sort_of(request.initial_state)
                                               : sorts.id(request.initial_predicate->arguments[0]);
  for (const Operator* predicate : request.predicates) {
    const Sort* sort = state_argument(sorts, predicate, initial, request.span);
    if (!system_.state || sorts.leq(sorts.id(system_.state), sorts.id(sort))) system_.state = sort;
  }
  system_.initial_state = request.initial_state;
  system_.initial_predicate = request.initial_predicate;
  const SortId state = sorts.id(system_.state);
  if (request.initial_state) initial_states_.push_back(terms_.intern(request.initial_state, Shape::Unknown));
  system_.moves = rule_steps(solver, system_.state, request.initial_state);
  if (system_.moves.steps.empty() && system_.moves.uncovered.empty()) {
    find_actions(request);
  } else if (request.initial_predicate &&
             std::ranges::any_of(specification_.constructors(state),
                                 [](const Rank* rank) { return !rank->arguments.empty(); }) &&
             !specification_.is_closed(state)) {
    specification_.close(state);
    specification_.trust(
        fmt::format("every initial state is built by the constructors of `{}`", sorts.display_name(state)));
  }
  for (const Operator* predicate : request.predicates) goals_.push_back(claim_of(predicate));
  for (const Operator* predicate : knowledge.invariants(specification_.shared_module(), system_)) {
    if (!contains(request.predicates, predicate)) known_.push_back(claim_of(predicate));
  }
  for (const Hypothesis& lemma : knowledge.lemmas(specification_.shared_module())) {
    lemmas_.push_back({lemma.name, intern_hypothesis(terms_, lemma)});
  }
  if (has_actions()) find_observers();
}

// An operator that gives a state and that no equation removes is an action, even if `constr` was forgotten.
void Obligations::find_actions(const VerifyRequest& request) {
  const Signature& signature = terms_.signature();
  const SortOrder& sorts = terms_.sorts();
  const SortId state = sorts.id(system_.state);
  const std::string sort_name = quote(sorts.display_name(state));
  if (!request.initial_state || !request.initial_state.is_application() || !request.initial_state.args().empty()) {
    throw Error(request.span,
                fmt::format("{} has no transition rule that applies to a {}", quote(request.module->title), sort_name),
                "an observational transition system starts from a constant");
  }
  system_.style = System::Style::Observational;
  bool has_constructor = false;
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < signature.symbol_count(); ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Symbol& symbol = signature.symbol(id);
    if (symbol.polymorphic || !sorts.same_kind(symbol.top().result, state) || symbol.builtin() != Builtin::None)
      continue;
    const Operator* op = symbol.top().op;
    const auto position =
        std::ranges::find_if(op->arguments, [&](const Sort* sort) { return sorts.same_kind(sorts.id(sort), state); });
    if (!symbol.attributes.constr && (position == op->arguments.end() || specification_.is_complete(id))) continue;
    const bool may_give_state =
        !specification_.equations(id).empty() ||
        std::ranges::any_of(symbol.ranks, [&](const Rank& rank) { return sorts.leq(rank.result, state); });
    // No run from the initial constant comes to another constant, unless an action leads there.
    if (op->arity() == 0 || (!may_give_state && !symbol.attributes.constr)) continue;
    Exprs args;
    for (const Sort* sort : op->arguments) {
      args.push_back(Expr::variable(Name(fmt::format("{}#{}", sort->name.view().substr(0, 1), args.size())), sort));
    }
    const Expr after = Expr::application(op, args);
    if (position == op->arguments.end()) {
      add_unique(initial_states_, terms_.intern(after, Shape::Variable));
    } else {
      has_constructor |= symbol.attributes.constr;
      specification_.make_constructor(id);
      system_.moves.steps.push_back({op->name.str(), args[position - op->arguments.begin()], after});
    }
  }
  specification_.opaque = state;
  if (has_constructor) return;
  throw Error(request.span, fmt::format("{} has no transition rules, and no constructors that take a state", sort_name),
              "declare the actions of an observational transition system with `{constr}`");
}

void Obligations::find_observers() {
  const Signature& signature = terms_.signature();
  const auto is_state = [&](SortId sort) { return terms_.sorts().same_kind(sort, specification_.opaque); };
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < signature.symbol_count(); ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Rank& rank = signature.symbol(id).top();
    const auto looks_inside = [&](const Equation& equation) {
      return std::ranges::any_of(terms_[equation.lhs].args, [&](Id arg) {
        return is_state(terms_[arg].sort) && terms_[arg].shape == Shape::Application;
      });
    };
    if (signature.symbol(id).polymorphic || is_state(rank.result) ||
        std::ranges::count_if(rank.arguments, is_state) != 1 ||
        std::ranges::none_of(specification_.equations(id), looks_inside)) {
      continue;
    }
    observers_.push_back(claim_of(rank.op).body);
  }
}

Claim Obligations::claim_of(const Operator* predicate) {
  const Expr state = Expr::variable(Name("state"), system_.state);
  const Hypothesis hypothesis = invariant_at(terms_.signature(), predicate, system_.state, state);
  return {hypothesis.name, terms_.leaf(Shape::Variable, state), terms_.intern(hypothesis.formula, Shape::Variable)};
}

Id Obligations::at(const Claim& claim, Id state) {
  const Node& pattern = terms_[claim.state];
  if (pattern.shape == Shape::Variable) return terms_.replace(claim.body, {{claim.state, state}});
  if (!terms_.has_head(state, pattern.symbol)) return Id::None;
  Replacements parts;
  for (std::size_t i = 0; i < pattern.args.size(); ++i) parts.push_back({pattern.args[i], terms_[state].args[i]});
  return terms_.replace(claim.body, parts);
}

Id Obligations::with_unknowns(Id term, Replacements& unknowns) {
  for (const Id variable : terms_.leaves(term, Shape::Variable)) {
    if (replacement_for(unknowns, variable) != Id::None) continue;
    const std::string_view name = terms_[variable].leaf.name().view();
    const bool is_the_users = name.find('#') == std::string_view::npos;
    unknowns.push_back(
        {variable, specification_.fresh(Shape::Unknown, terms_[variable].sort, 0, is_the_users ? name : "")});
  }
  return terms_.replace(term, unknowns);
}

StepObligation Obligations::make(std::size_t index, const Claim& goal, std::span<const Claim> assumed) {
  std::vector<Id> mentioned(initial_states_.begin(), initial_states_.end());
  specification_.restart_names(mentioned);
  const std::size_t starts = count() - system_.moves.steps.size();
  StepObligation obligation{"initial state", {Id::None, {}, lemmas_}};
  Problem& problem = obligation.problem;
  Replacements unknowns;
  if (index >= starts) {
    const SymbolicStep& step = system_.moves.steps[index - starts];
    const auto instance = [&](const Expr& expr) {
      return with_unknowns(terms_.intern(expr, Shape::Variable), unknowns);
    };
    obligation.title = step.name;
    obligation.step = &step;
    obligation.before = instance(step.before);
    obligation.after = instance(step.after);
    if (step.condition) problem.assumptions.push_back(instance(step.condition));
  } else if (system_.initial_predicate) {
    const SortId sort = terms_.sorts().id(system_.initial_predicate->arguments[0]);
    const Ids shapes = specification_.is_generated(sort) ? specification_.alternatives(sort, 0) : Ids();
    obligation.after = shapes.size() == 1 ? shapes[0] : with_unknowns(goal.state, unknowns);
    problem.assumptions.push_back(
        terms_.apply(terms_.signature().symbol_of(system_.initial_predicate), {obligation.after}));
  } else {
    obligation.after = with_unknowns(initial_states_[index], unknowns);
    if (index > 0) obligation.title = terms_.head(obligation.after).op->name.str();
    if (goal.state != state_variable())
      obligation.after = Normaliser(specification_, Normaliser::Mode::Symbolic).evaluate(obligation.after);
  }
  Replacements parameters;
  const Id claimed = at(goal, obligation.after);
  problem.goal = claimed == Id::None ? Id::False : with_unknowns(claimed, parameters);
  for (const Replacement& parameter : parameters) obligation.parameters.push_back(parameter.to);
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

}  // namespace doppio::symbolic

#include "prove/invariant/reachability.h"

#include "support/budget.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kMostElements = 3;
constexpr std::size_t kMostInterpretations = 8;
constexpr std::size_t kMostInitialStates = 120;
constexpr std::size_t kShares = 4;  // One initial state gets at most this part of the work that is left.
constexpr unsigned kLargestInitialState = 10;
constexpr unsigned kLargestArgument = 2;
constexpr std::uint64_t kWorkForOneState = 50000;

}  // namespace

std::vector<Id> observations(Obligations& obligations, ModelFinder& finder, std::size_t elements) {
  constexpr std::size_t kMostForEachObserver = 64;
  TermPool& terms = obligations.prover().terms();
  std::vector<Id> found;
  for (const Id observer : obligations.observers()) {
    std::vector<Id> variables = terms.leaves(observer, Shape::Variable);
    std::erase(variables, obligations.state_variable());
    for (const Replacements& values : assignments(finder, terms, variables, elements, kMostForEachObserver)) {
      found.push_back(terms.replace(observer, values));
    }
  }
  return found;
}

Snapshot snapshot(Obligations& obligations, Normaliser& normaliser, std::span<const Id> observed, Id state) {
  TermPool& terms = normaliser.terms();
  Snapshot shot{{}, {}, terms.to_expr(state)};
  if (!obligations.has_actions()) return shot;
  for (const Id observer : observed) {
    const Id value = normaliser.evaluate(terms.replace(observer, {{obligations.state_variable(), state}}));
    if (normaliser.is_value(value)) shot.observations.push_back({terms.to_expr(observer), terms.to_expr(value)});
  }
  for (const Id arg : terms[state].args) {
    if (!terms.sorts().same_kind(terms[arg].sort, terms[state].sort)) shot.arguments.push_back(terms.to_expr(arg));
  }
  return shot;
}

Counterexample show_step(Obligations& obligations, Normaliser& normaliser, const Replacements& calls, Id before,
                         Id after, std::string step) {
  TermPool& terms = normaliser.terms();
  std::vector<Id> observed;
  Replacements constants;
  for (const Replacement& call : calls) {
    normaliser.assume(call.from, {call.to});
    const Id state = before == Id::None ? after : before;
    if (obligations.has_actions() && terms.occurs(state, call.from)) {
      observed.push_back(terms.replace(call.from, {{state, obligations.state_variable()}}));
    } else {
      constants.push_back(call);
    }
  }
  Counterexample found{.values = to_case(terms, constants)};
  if (before != Id::None) found.states.push_back(snapshot(obligations, normaliser, observed, before));
  found.states.push_back(snapshot(obligations, normaliser, observed, after));
  found.states.back().step = std::move(step);
  return found;
}

Reachability::Reachability(Obligations& obligations)
    : obligations_(obligations),
      prover_(obligations.prover()),
      terms_(prover_.terms()),
      normaliser_(prover_, Normaliser::Mode::Concrete),
      finder_(normaliser_) {
  const auto pattern = [&](const Expr& expr) { return terms_.intern(expr, Shape::Variable); };
  for (const Axiom* rule : rules_of(*prover_.reading().module())) {
    if (rule->executable) rules_.push_back(read_equation(prover_.values(), *rule));
  }
  if (!obligations.has_actions()) return;
  const Id state = obligations.state_variable();
  for (const Step& step : obligations.system().moves.steps) {
    actions_.push_back(
        prover_.names().on_unknowns(terms_.replace(pattern(step.after), {{pattern(step.before), state}}), state));
  }
}

// Such as the capacity of a buffer: an instance needs a value for each.
Ids Reachability::arbitrary_constants() {
  Ids found;
  const auto offer = [&](const Expr& part) {
    if (!part.is_application() || !part.args().empty() || part.op()->builtin() != Builtin::None) return false;
    const Id constant = terms_.intern(part, Shape::Unknown);
    if (terms_[constant].sort != prover_.policy().opaque && prover_.vocabulary().is_loose(terms_[constant].symbol) &&
        normaliser_.evaluate(constant) == constant && !normaliser_.is_value(constant)) {
      add_unique(found, constant);
    }
    return false;
  };
  for (const Axiom* axiom : prover_.reading().module()->all_axioms()) {
    for (const Expr& side : {axiom->lhs, axiom->rhs, axiom->condition}) any_subterm(side, offer);
  }
  any_subterm(obligations_.system().start.state, offer);
  return found;
}

bool Reachability::explore(std::uint64_t work, FunctionRef<bool(Id)> visit) {
  const Ids constants = arbitrary_constants();
  const bool has_elements = std::ranges::any_of(
      terms_.sorts().declared(), [&](const Sort* sort) { return finder_.has_elements(terms_.sorts().id(sort)); });
  const std::uint64_t share = work / (has_elements ? 2 : 1) / (constants.empty() ? 1 : kMostInterpretations / 2);
  bool stopped = false;
  try {
    for (elements_ = has_elements ? 2 : kMostElements; elements_ <= kMostElements && !stopped; ++elements_) {
      std::size_t count = 0;
      finder_.find(axioms_to_meet(finder_, prover_, elements_), constants, {elements_, kLargestInitialState, 2 * work},
                   [&](const Model& model) {
                     interpretation_ = model.interpretation;
                     stopped = explore_instance(share, visit);
                     return stopped || ++count == kMostInterpretations;
                   });
    }
  } catch (const GiveUp&) {
    normaliser_.retract_all();  // What rewrites for ever has no successors to show.
  }
  return stopped;
}

bool Reachability::explore_instance(std::uint64_t work, FunctionRef<bool(Id)> visit) {
  observations_ = observations(obligations_, finder_, elements_);
  const System& system = obligations_.system();
  std::vector<Id> starts;
  const auto gather = [&](Id formula, Id state) {
    finder_.find(formula, {state}, {elements_, kLargestInitialState, work / 8}, [&](const Model& model) {
      if (model.interpretation.empty()) add_unique(starts, model.values[0]);
      return starts.size() >= kMostInitialStates;
    });
  };
  if (system.start.state) gather(Id::True, prover_.names().on_unknowns(obligations_.initial_state(), Id::None));
  if (system.start.predicate) {
    const Id state = prover_.names().fresh(terms_.sorts().id(system.start.predicate->arguments[0]));
    gather(terms_.apply(terms_.signature().symbol_of(system.start.predicate), {state}), state);
  }
  seen_.clear();
  const std::uint64_t limit = prover_.fuel().spent + work;
  for (std::size_t i = 0; i < starts.size() && prover_.fuel().spent < limit; ++i) {
    const std::uint64_t share = (limit - prover_.fuel().spent) / std::min<std::size_t>(starts.size() - i, kShares);
    if (explore_from(starts[i], share, visit)) return true;
  }
  return false;
}

bool Reachability::is_new(Id state) {
  if (!normaliser_.is_value(state)) return false;
  std::vector<Id> key;
  for (const Id observer : observations_) {
    key.push_back(normaliser_.normalise(terms_.replace(observer, {{obligations_.state_variable(), state}})).term);
  }
  if (key.empty()) key.push_back(state);
  return seen_.insert(std::move(key)).second;
}

bool Reachability::explore_from(Id start, std::uint64_t work, FunctionRef<bool(Id)> visit) {
  constexpr std::uint32_t kLargestState = 200;
  if (!is_new(normaliser_.normalise(start).term)) return false;
  const std::uint64_t limit = prover_.fuel().spent + work;
  reached_ = {{start, 0, nullptr, start}};
  bool stopped = visit(start);
  for (std::size_t next = 0; next < reached_.size() && !stopped && prover_.fuel().spent < limit; ++next) {
    const auto arrive = [&](Id term, const Axiom* rule) {
      if (stopped || prover_.fuel().spent > limit + kWorkForOneState) return;
      const Id state = normaliser_.normalise(term).term;
      if (terms_[state].size > kLargestState || !is_new(state)) return;
      reached_.push_back({state, next, rule, term});
      stopped = visit(state);
    };
    const Id state = normaliser_.normalise(reached_[next].state).term;
    if (obligations_.has_actions()) {
      apply_actions(state, arrive);
    } else {
      apply_rules(state, arrive);
    }
  }
  return stopped;
}

void Reachability::apply_actions(Id state, Successor visit) {
  std::vector<Id> successors;
  for (const Id action : actions_) {
    const Id after = terms_.replace(action, {{obligations_.state_variable(), state}});
    // An action that is defined by equations is kept as it is written, to be shown.
    const Ids& args = terms_[after].args;
    finder_.find(terms_.negate(terms_.same(after, state)), args, {elements_, kLargestArgument, kWorkForOneState},
                 [&](const Model& model) {
                   if (model.interpretation.empty()) successors.push_back(terms_.with_args(after, model.values));
                   return false;
                 });
  }
  for (const Id successor : successors) visit(successor, nullptr);
}

void Reachability::apply_rules(Id term, Successor visit) {
  budget::poll();
  const Node& node = terms_[term];
  ++prover_.fuel().spent;
  std::vector<std::pair<Id, const Axiom*>> successors;
  for (const Equation& rule : rules_) {
    if (terms_[rule.lhs].shape != Shape::Application || !terms_.sorts().same_kind(terms_[rule.lhs].sort, node.sort))
      continue;
    Matcher matcher(prover_.values(), Matcher::Reach::Written);
    matcher.match_call(rule.lhs, term, [&] {
      const ScopedValue bindings(matcher.bindings(), matcher.bindings());
      if (normaliser_.bind_matches(rule, matcher.bindings()) == Id::True &&
          normaliser_.normalise(terms_.replace(rule.condition, matcher.bindings())).term == Id::True)
        successors.emplace_back(matcher.instance(rule.rhs), rule.written);
      return false;
    });
  }
  for (const auto& [successor, rule] : successors) visit(successor, rule);
  for (std::size_t i = 0; i < node.args.size(); ++i) {
    apply_rules(node.args[i], [&](Id part, const Axiom* rule) {
      Ids args = node.args;
      args[i] = part;
      visit(terms_.with_args(term, std::move(args)), rule);
    });
  }
}

std::vector<Snapshot> Reachability::path_to(std::size_t index) {
  std::vector<Snapshot> path;
  for (;; index = reached_[index].parent) {
    const Reached& reached = reached_[index];
    path.push_back(snapshot(obligations_, normaliser_, observations_,
                            reached.rule || index == 0 ? reached.state : reached.written));
    if (index == 0) break;
    path.back().step = reached.rule ? rule_name(*reached.rule) : terms_.head(reached.written).op->name.str();
  }
  std::ranges::reverse(path);
  return path;
}

std::optional<Counterexample> Reachability::find_violation(std::uint64_t work) {
  const Id name = obligations_.state_variable();
  std::vector<Id> goals;
  for (const Claim& goal : obligations_.goals()) goals.push_back(prover_.names().on_unknowns(goal.body, name));
  std::optional<Counterexample> found;
  explore(work, [&](Id state) {
    for (const Id goal : goals) {
      const std::vector<Id> unknowns = terms_.leaves(goal, Shape::Unknown);
      const Id denial = terms_.negate(terms_.replace(goal, {{name, state}}));
      const ModelBounds bounds{elements_, kLargestArgument, kWorkForOneState};
      finder_.find(denial, Ids(unknowns.begin(), unknowns.end()), bounds, [&](const Model& model) {
        Replacements values;
        for (std::size_t i = 0; i < unknowns.size(); ++i) values.push_back({unknowns[i], model.values[i]});
        Replacements interpretation = interpretation_;
        interpretation.insert(interpretation.end(), model.interpretation.begin(), model.interpretation.end());
        found = {path_to(reached_.size() - 1), terms_.to_expr(terms_.replace(goal, values)),
                 to_case(terms_, interpretation)};
        return true;
      });
      if (found) return true;
    }
    return false;
  });
  return found;
}

}  // namespace doppio::solve

#include "explore/temporal/state_space.h"

#include "rewrite/rule_compiler.h"
#include "term/collection.h"
#include "term/convert.h"

namespace doppio::temporal {

StateSpace::StateSpace(Machine& machine, Term* frame, const Subject& subject)
    : machine_(machine),
      frame_(frame),
      subject_(subject),
      successors_(machine),
      truths_(subject.formulas.assertions().size()),
      loaded_(machine.store.heap) {
  loaded_.push_back({});
  const Signature& signature = machine.terms().signature();
  is_data_.resize(signature.symbol_count());
  for (std::size_t id = 0; id < index_of(SymbolId::FirstDeclared); ++id)
    is_data_[id] = machine.program().is_rigid(static_cast<SymbolId>(id)) ? 1 : 0;
  for (const Operator* op : subject.data) is_data_[index_of(signature.symbol_of(op))] = 1;
  for (const Expr& assertion : subject.formulas.assertions())
    assertions_.emplace_back(machine, machine.suspend(assertion), Exprs{subject.state_variable});
}

Term StateSpace::unknown_part(Term term) const {
  if (term.is_small()) return {};
  if (term.is_suspended() || is_data_[index_of(term.symbol())] == 0) return term;
  if (term.layout() == Layout::Bytes) return {};
  budget::poll();
  const std::size_t first = term.layout() == Layout::Branch ? 2 : term.layout() == Layout::Leaf ? 1 : 0;
  for (const Term part : std::span(term.slots(), term.slot_count()).subspan(first)) {
    if (const Term unknown = part.is_small() ? Term() : unknown_part(part)) return unknown;
  }
  return {};
}

StateId StateSpace::insert(Term state) {
  const auto [id, is_new] = store_.insert(machine_.terms(), state);
  if (is_new) ranges_.emplace_back();
  return id;
}

StateId StateSpace::add(const Expr& state) {
  const StateId id = insert(machine_.force(machine_.suspend(state), frame_));
  check_doubts(id);
  return id;
}

Expr StateSpace::term(StateId state) { return to_expr(machine_.terms(), store_.term(machine_.terms(), state)); }

// A pattern that fails to match an unknown part might match what it stands for.
Term StateSpace::load(StateId state) {
  if (loaded_state_ == state) return loaded_[0];
  const Term term = store_.term(machine_.terms(), state);
  if (const Term unknown = is_expanded(state) ? Term() : unknown_part(term)) {
    machine_.doubt(Doubt::Kind::State, unknown);
    check_doubts(state);
  }
  loaded_.set(0, term);
  loaded_state_ = state;
  return term;
}

void StateSpace::give_up(StateId state, Obstacle obstacle) {
  obstacle.state = term(state);
  throw std::move(obstacle);
}

void StateSpace::check_doubts(StateId state) {
  machine_.check_assumptions();
  if (machine_.doubts().empty()) return;
  Obstacle obstacle(Obstacle::Kind::Doubt);
  obstacle.doubt = machine_.doubts().front();
  give_up(state, std::move(obstacle));
}

bool StateSpace::satisfies(StateId state, FormulaId literal) {
  const FormulaNode& node = subject_.formulas[literal];
  std::vector<Truth>& truths = truths_[node.assertion];
  if (index_of(state) >= truths.size()) truths.resize(size());
  Truth& truth = truths[index_of(state)];
  if (truth == Truth::NotAsked) {
    Terms& terms = machine_.terms();
    const Term value = assertions_[node.assertion].evaluate(std::array{load(state)}, frame_);
    check_doubts(state);
    if (value != terms.boolean(true) && value != terms.boolean(false)) {
      Obstacle obstacle(Obstacle::Kind::Assertion);
      obstacle.assertion = subject_.formulas.assertions()[node.assertion];
      obstacle.stuck = to_expr(terms, value);
      give_up(state, std::move(obstacle));
    }
    truth = value == terms.boolean(true) ? Truth::True : Truth::False;
  }
  return (truth == Truth::True) == (node.connective == Connective::Holds);
}

Structure::Steps StateSpace::steps(StateId state) {
  if (!is_expanded(state)) expand(state);
  const Range range = ranges_[index_of(state)];
  return {{&targets_[range.first], range.count}, {&labels_[range.first], range.count}};
}

void StateSpace::expand(StateId state) {
  if (size() > subject_.most_states) throw Obstacle(Obstacle::Kind::StateLimit);
  const Successors::Steps steps(machine_);
  successors_.find(load(state), frame_);
  check_doubts(state);
  const std::size_t first = targets_.size();
  if (first + steps.size() >= std::numeric_limits<std::uint32_t>::max()) throw Stopped(StopReason::Memory);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    targets_.push_back(insert(steps.state(i)));
    labels_.push_back(action_of(steps.transition(i), steps.actors(i)));
  }
  if (steps.size() == 0) {
    targets_.push_back(state);
    labels_.push_back(ActionId::Stutter);
  }
  ranges_[index_of(state)] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(targets_.size() - first)};
}

ActionId StateSpace::action_of(const Axiom* transition, Term actors) {
  if (actors) actors = interner_.intern(machine_.terms(), actors);
  const auto [entry, is_new] =
      known_actions_.try_emplace({transition, actors.word()}, static_cast<ActionId>(actions_.size()));
  if (is_new) add_action(transition, actors);
  return entry->second;
}

void StateSpace::add_action(const Axiom* transition, Term actors) {
  const Exprs variables = labelled_variables(*transition);
  Substitution values;
  for (std::size_t i = 0; i < variables.size(); ++i)
    values.push_back({variables[i], to_expr(machine_.terms(), variables.size() == 1 ? actors : actors.arg(i))});
  Action& action = actions_.emplace_back(Action{&subject_.fairness.rule(transition)});
  auto& met = demands_.of_action.emplace_back();
  for (const LabelledRule::Share& share : action.rule->shares) {
    Exprs process;
    for (const Expr& variable : share.process) process.push_back(substitute(variable, values));
    if (action.process.empty()) action.process = process;
    const auto [entry, is_new] =
        known_demands_.try_emplace({share.label, process}, static_cast<std::uint32_t>(demands_.strengths.size()));
    if (is_new) demands_.strengths.push_back(subject_.fairness.labels()[share.label].strength);
    met.push_back(entry->second);
  }
}

}  // namespace doppio::temporal

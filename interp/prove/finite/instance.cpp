#include "prove/finite/instance.h"

namespace doppio::solve::finite {

FiniteInstance::FiniteInstance(Obligations& obligations, Sizes sizes, const Ids& watched)
    : obligations_(obligations),
      normaliser_(obligations.prover(), Normaliser::Mode::Concrete),
      domains_(normaliser_, std::move(sizes)),
      planned_(obligations, normaliser_),
      state_(planned_.state()),
      encoder_(normaliser_, domains_, circuit_, state_) {
  for (const Id observer : obligations.observers()) {
    const Id observation = on_state(observer);
    domains_.for_each(terms().leaves(observation, Shape::Variable), false, [&](const Replacements& values) {
      encoder_.add_cell(Role::Latch, terms().replace(observation, values), domains_.of(terms()[observation].sort));
    });
  }
  if (obligations.initial_state() != Id::None) is_initial_ = starts_at(obligations.initial_state());
  if (const Operator* predicate = obligations.system().start.predicate)
    is_initial_ = encoder_.holds(terms().apply(terms().signature().symbol_of(predicate), {state_}), false);
  for (const Claim& goal : obligations.goals()) holds(goal.body, true);
  for (const Claim& known : obligations.known_claims()) holds(known.body, true);
  all_hold(watched);
  add_axioms();
  add_steps();
  encoder_.close();
}

Id FiniteInstance::on_state(Id term) const { return terms().replace(term, {{obligations_.state_variable(), state_}}); }

Wire FiniteInstance::holds(Id formula, bool leniently, bool up_to_symmetry) {
  return encoder_.holds(on_state(formula), leniently, up_to_symmetry);
}

Wire FiniteInstance::all_hold(const Ids& formulas) {
  Wire all = Wire::True;
  for (const Id formula : formulas) all = circuit_.both(all, holds(formula, true));
  return all;
}

const Symbolic& FiniteInstance::encode(Id term) { return encoder_.encode(on_state(term)); }

void FiniteInstance::add_steps() {
  Ids calls;
  for (const Id pattern : planned_.patterns()) {
    Action& action = actions_.emplace_back(Action{obligations_.prover().names().on_unknowns(pattern), {}});
    for (const Id arg : terms()[action.call].args) {
      if (arg != state_)
        action.arguments.push_back(&encoder_.add_cell(Role::Argument, arg, domains_.of(terms()[arg].sort)));
    }
    calls.push_back(action.call);
  }
  const Id selector = terms().leaf(Shape::Unknown, "action#", terms()[state_].sort);
  selector_ = &encoder_.add_cell(Role::Argument, selector, calls);
  next_ = circuit_.inputs(Role::Latch);
  const std::size_t written = cells(Role::Argument).size();
  const ScopedValue in_step(encoder_.is_in_step, true);
  for (Action& action : actions_) {
    const Id call = action.call;
    const Wire is_chosen = encoder_.encode(selector).is(call);
    const Symbolic& guard = encoder_.encode(normaliser_.evaluate(planned_.guard(call)));
    Wire is_taken = circuit_.both(is_chosen, guard.is(Id::True));
    std::vector<std::pair<const Cell*, const Symbolic*>> effects;
    for (const Cell& cell : cells(Role::Latch)) {
      const bool is_exact = planned_.is_exact(call, cell.term);
      if (is_exact && !planned_.touches(call, cell.term)) continue;
      // Otherwise the equations are applied to each value of the arguments.
      const Symbolic& effect =
          encoder_.encode(is_exact ? planned_.effect(call, cell.term) : terms().replace(cell.term, {{state_, call}}));
      effects.emplace_back(&cell, &effect);
      is_taken = circuit_.both(is_taken, effect.is_defined);
      for (const Option& option : effect.options) {
        if (!contains(cell.values, option.value)) is_taken = circuit_.both(is_taken, !option.when);
      }
    }
    for (const auto& [cell, effect] : effects) {
      for (std::size_t i = 0; i < cell->inputs.size; ++i) {
        Wire& next = next_[cell->inputs.first + i];
        next = circuit_.choose(is_taken, effect->is(cell->values[cell->inputs.size > 1 ? i : 1]), next);
      }
    }
    is_enabled_ = circuit_.either(is_enabled_, is_taken);
    action.is_left_out = circuit_.both(circuit_.both(is_chosen, !guard.is(Id::False)), !is_taken);
  }
  for (Action& action : actions_) {
    for (std::size_t i = written; i < cells(Role::Argument).size(); ++i)
      action.arguments.push_back(&cells(Role::Argument)[i]);
  }
  for (const Step& step : obligations_.system().moves.steps) {
    const auto is_it = [&](Id call) { return terms()[call].symbol == terms().signature().symbol_of(step.after); };
    if (std::ranges::none_of(calls, is_it)) left_out.insert(step.after.op()->name.str());
  }
}

void FiniteInstance::note_left_out(Valuation& valuation) {
  for (const Action& action : actions_) {
    if (valuation(action.is_left_out).any()) left_out.insert(terms().head(action.call).op->name.str());
  }
}

Wire FiniteInstance::is_newly_left_out() {
  Wire some = Wire::False;
  for (const Action& action : actions_) {
    if (!left_out.contains(terms().head(action.call).op->name.str())) some = circuit_.either(some, action.is_left_out);
  }
  return some;
}

Wire FiniteInstance::starts_at(Id term) {
  Wire all = Wire::True;
  for (const Cell& cell : cells(Role::Latch)) {
    const Id value = normaliser_.evaluate(terms().replace(cell.term, {{state_, term}}));
    all = circuit_.both(all, encoder_.holds(terms().same(cell.term, value), true));
  }
  return all;
}

void FiniteInstance::add_axioms() {
  const Equations& equations = obligations_.prover().reading().equations();
  for (const Equation* axiom : equations.axioms()) {
    const Id formula = equations.formula(*axiom);
    const std::vector<Id> variables = terms().leaves(formula, Shape::Variable);
    if (axiom->standing == Standing::Hypothesis &&

        std::ranges::none_of(variables, [&](Id variable) { return terms()[variable].sort == terms()[state_].sort; }))
      is_model_ = circuit_.both(is_model_, encoder_.holds(formula, true));
  }
}

Id FiniteInstance::step(const Frame& frame, std::size_t lane, Id state) const {
  const Action& action = actions_[selector_->get(frame.arguments, lane)];
  Replacements arguments{{state_, state}};
  for (const Cell* cell : action.arguments)
    arguments.push_back({cell->term, cell->values[cell->get(frame.arguments, lane)]});
  return terms().replace(action.call, arguments);
}

Replacements FiniteInstance::table(Role role, const Signals& signals, std::size_t lane) const {
  Replacements found;
  for (const Cell& cell : cells(role)) found.push_back({cell.term, cell.values[cell.get(signals, lane)]});
  return found;
}

}  // namespace doppio::solve::finite

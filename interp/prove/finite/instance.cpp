#include "prove/finite/instance.h"

namespace doppio::solve::finite {

FiniteInstance::FiniteInstance(Obligations& obligations, Sizes sizes)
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
  add_steps();
  if (obligations.initial_state() != Id::None) is_initial_ = starts_at(obligations.initial_state());
  if (const Operator* predicate = obligations.system().start.predicate)
    is_initial_ = encoder_.holds(terms().apply(terms().signature().symbol_of(predicate), {state_}), false);
  for (const Claim& goal : obligations.goals()) holds(goal.body, true);
  for (const Claim& known : obligations.known_claims()) holds(known.body, true);
  add_axioms();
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
  for (const Id call : calls) {
    Wire is_taken = circuit_.both(encoder_.encode(selector).is(call),
                                  encoder_.encode(normaliser_.evaluate(planned_.guard(call))).is(Id::True));
    std::vector<std::pair<const Cell*, const Symbolic*>> effects;
    for (const Cell& cell : cells(Role::Latch)) {
      if (!planned_.touches(call, cell.term)) continue;
      const Symbolic& effect = encoder_.encode(planned_.effect(call, cell.term));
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
  }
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
  const auto is_chosen = [&](SymbolId symbol) { return obligations_.prover().vocabulary().is_loose(symbol); };
  for (const Equation* axiom : equations.axioms()) {
    const Id formula = equations.formula(*axiom);
    const std::vector<Id> variables = terms().leaves(formula, Shape::Variable);
    if (axiom->standing == Standing::Hypothesis &&
        std::ranges::any_of(equations.reach(std::array{formula}), is_chosen) &&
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

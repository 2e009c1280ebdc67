#include "explore/successors.h"

#include "term/collection.h"
#include "term/formula.h"

namespace doppio {

Successors::Successors(Machine& machine) : machine_(machine) {
  const Signature& signature = machine.terms().signature();
  const SortOrder& sorts = signature.sorts();
  is_head_.resize(signature.symbol_count());
  live_kinds_.resize(sorts.size());
  for (const SymbolId head : machine.program().theory().transition_heads()) {
    is_head_[index_of(head)] = live_kinds_[index_of(sorts.kind(signature.symbol(head).top().result))] = 1;
    if (machine.terms().matches_identity(head)) collapsing_heads_.push_back(head);
  }
  // What lies inside a stuck test, such as `_=_`, is not a part of the state that moves.
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Operator* op : signature.operators()) {
      std::uint8_t& live = live_kinds_[index_of(sorts.kind(sorts.id(op->result)))];
      if (live == 0 &&
          std::ranges::any_of(op->arguments, [&](const Sort* sort) { return may_hold_redex(sorts.id(sort)); })) {
        live = 1;
        changed = true;
      }
    }
  }
}

void Successors::find(Term state, Term* frame, bool guarded) {
  frame[0] = state;
  find_at(frame, SymbolId::Nothing, guarded);
}

void Successors::try_rules(SymbolId head, Term* frame, bool guarded) {
  const std::size_t first = machine_.step_axioms.size();
  const bool suspended = frame[0].is_suspended();
  frame[1] = frame[0];
  machine_.call(machine_.program().procedure(head, suspended ? Role::SuspendedSteps
                                                   : guarded ? Role::GuardedSteps
                                                             : Role::Steps),
                frame + 1);
  if (!suspended || guarded) return;
  std::size_t kept = first;
  for (std::size_t step = first; step < machine_.step_axioms.size(); ++step) {
    const Term condition = machine_.step_terms[2 * step + 1];
    if (condition != machine_.terms().boolean(true)) {
      if (condition != machine_.terms().boolean(false)) machine_.doubt(Doubt::Kind::Condition, condition);
      continue;
    }
    machine_.step_axioms[kept] = machine_.step_axioms[step];
    machine_.step_actors.set(kept, machine_.step_actors[step]);
    machine_.step_terms.set(2 * kept, machine_.step_terms[2 * step]);
    machine_.step_terms.set(2 * kept++ + 1, condition);
  }
  machine_.step_axioms.resize(kept);
  machine_.step_terms.truncate(2 * kept);
  machine_.step_actors.truncate(kept);
}

// The subject is in frame[0], where the collector keeps it up to date.
void Successors::find_at(Term* frame, SymbolId parent, bool guarded) {
  Terms& terms = machine_.terms();
  machine_.safe_point(frame + 1);
  if (frame[0].is_suspended() && frame[0].layout() == Layout::Spent) frame[0] = terms.view(frame[0]);
  for (const SymbolId connective : {SymbolId::Xor, SymbolId::And}) {
    if (frame[0].symbol() == SymbolId::Formula) frame[0] = written_out(terms, connective, frame[0]);
  }
  const SymbolId symbol = frame[0].symbol();
  if (is_head_[index_of(symbol)] != 0) try_rules(symbol, frame, guarded);
  for (const SymbolId head : collapsing_heads_) {
    const bool in_kind = terms.sorts().same_kind(terms.sort_of(frame[0]), terms.signature().symbol(head).top().result);
    if (head != symbol && head != parent && in_kind) try_rules(head, frame, guarded);
  }
  if (symbol < SymbolId::And) return;
  if (is_collection(frame[0])) return find_in_elements(frame, guarded);
  find_in_arguments(frame, guarded);
}

void Successors::find_in_arguments(Term* frame, bool guarded) {
  const SymbolId symbol = frame[0].symbol();
  const std::size_t arity = frame[0].arity();
  for (std::size_t position = 0; position < arity; ++position) {
    if (!may_hold_redex(machine_.terms().sort_of(frame[0].arg(position)))) continue;
    const std::size_t first = machine_.step_axioms.size();
    frame[1] = frame[0].arg(position);
    find_at(frame + 1, symbol, guarded);
    for (std::size_t step = first; step < machine_.step_axioms.size(); ++step) {
      SmallVector<Term, 8> args(frame[0].slots(), frame[0].slots() + arity);
      args[position] = machine_.step_terms[2 * step];
      machine_.step_terms.set(2 * step, machine_.force(machine_.suspend(symbol, as_span(args)), frame + 1));
    }
  }
}

void Successors::find_in_elements(Term* frame, bool guarded) {
  Terms& terms = machine_.terms();
  const SymbolId symbol = frame[0].symbol();
  const std::size_t size = length(frame[0]);
  const bool is_bag = frame[0].is_commutative();
  for (std::size_t index = 0; index < size; ++index) {
    const Term element = run_from(frame[0], index)[0];
    const auto is_live = [&](Term arg) { return may_hold_redex(terms.sort_of(arg)); };
    const bool is_quiet = is_head_[index_of(element.symbol())] == 0 &&
                          collapsing_heads_.size() <= static_cast<std::size_t>(contains(collapsing_heads_, symbol)) &&
                          (element.symbol() < SymbolId::Formula ||
                           (element.layout() == Layout::Node &&
                            std::none_of(element.slots(), element.slots() + element.arity(), is_live)));
    if (is_quiet || (is_bag && index > 0 && terms.equal(element, run_from(frame[0], index - 1)[0]))) continue;
    const std::size_t first = machine_.step_axioms.size();
    frame[1] = element;
    find_at(frame + 1, symbol, guarded);
    for (std::size_t step = first; step < machine_.step_axioms.size(); ++step) {
      const Term before =
          is_bag ? without(terms, symbol, frame[0], {&index, 1}) : slice(terms, symbol, frame[0], 0, index);
      Term whole = machine_.apply(symbol, std::array{before, machine_.step_terms[2 * step]}, frame + 1);
      if (!is_bag)
        whole = machine_.apply(symbol, std::array{whole, slice(terms, symbol, frame[0], index + 1, size)}, frame + 1);
      machine_.step_terms.set(2 * step, whole);
    }
  }
}

}  // namespace doppio

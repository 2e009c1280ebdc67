#include "logic/system.h"

#include <fmt/format.h>

#include "logic/gaps.h"
#include "logic/reading.h"

namespace doppio::logic {
namespace {

Expr general_call(const Operator* op) {
  Exprs args;
  for (const Sort* sort : op->arguments)
    args.push_back(Expr::variable(Name(fmt::format("{}#{}", sort->name.view().substr(0, 1), args.size())), sort));
  return Expr::application(op, std::move(args));
}

class Actions {
 public:
  Actions(const Reading& reading, const System& system)
      : reading_(reading),
        terms_(reading.terms()),
        state_(terms_.sorts().id(system.state)),
        start_(terms_.intern(system.start.state, Shape::Variable)) {
    for (const SymbolId symbol : reading.vocabulary().symbols()) {
      const Symbol& head = terms_.signature().symbol(symbol);
      const bool may_give_state =
          !reading.equations().definitions(symbol).empty() || head.attributes.constr ||
          std::ranges::any_of(head.ranks, [&](const Rank& rank) { return terms_.sorts().leq(rank.result, state_); });
      // No run from the initial constant comes to another constant, unless an action leads there.
      if (head.polymorphic || head.builtin() != Builtin::None || head.arity() == 0 || !is_state(head.top().result) ||
          !may_give_state)
        continue;
      all.push_back(symbol);
      if (reading.vocabulary().role(symbol) == OpRole::Defined && is_always_rewritten(symbol))
        composite.push_back(symbol);
    }
    const auto makes_new_state = [&](SymbolId symbol) {
      return std::ranges::any_of(reading.equations().definitions(symbol),
                                 [&](const Equation* equation) { return !is_reached(equation->rhs, *equation); });
    };
    std::erase_if(composite, makes_new_state);
  }

  [[nodiscard]] bool is_state(SortId sort) const { return terms_.sorts().same_kind(sort, state_); }

  std::vector<SymbolId> all;
  std::vector<SymbolId> composite;  // What these give, the others give too.

 private:
  [[nodiscard]] bool is_always_rewritten(SymbolId symbol) const {
    return std::ranges::all_of(general_calls(reading_.values(), symbol), [&](Id call) {
      return find_gaps(reading_.values(), call, reading_.equations().definitions(symbol), Unlisted::AreGaps).empty();
    });
  }

  // Whether a run reaches `term`, if one reaches the states that `equation` is applied to.
  bool is_reached(Id term, const Equation& equation) {
    const Node& node = terms_[term];
    if (term == start_ || contains(terms_[equation.lhs].args, term)) return true;
    if (node.shape == Shape::If) return is_reached(node.args[1], equation) && is_reached(node.args[2], equation);
    return node.shape == Shape::Application && contains(all, node.symbol) &&
           std::ranges::all_of(node.args,
                               [&](Id arg) { return !is_state(terms_[arg].sort) || is_reached(arg, equation); });
  }

  const Reading& reading_;
  TermPool& terms_;
  SortId state_;
  Id start_;
};

void add_actions(const Reading& reading, System& system) {
  const Signature& signature = reading.terms().signature();
  const Actions actions(reading, system);
  system.style = System::Style::Observational;
  for (const SymbolId symbol : actions.all) {
    const std::vector<Rank>& ranks = signature.symbol(symbol).ranks;
    for (const Rank& rank : signature.symbol(symbol).has_top ? std::span(&ranks.back(), 1) : std::span(ranks)) {
      const Expr after = general_call(rank.op);
      if (contains(actions.composite, symbol)) {
        system.composites.push_back(after);
        continue;
      }
      const auto before =
          std::ranges::find_if(after.args(), [&](const Expr& arg) { return actions.is_state(signature.sort_of(arg)); });
      if (before == after.args().end()) {
        system.origins.push_back({rank.op->name.str(), {}, after});
      } else {
        system.moves.steps.push_back({rank.op->name.str(), *before, after});
      }
    }
  }
}

// A run starts from a state that can be written down. Of an open sort, that is a constructor or a named element.
Exprs writable_states(const Reading& reading, const Sort* sort) {
  TermPool& terms = reading.terms();
  const SortId id = terms.sorts().id(sort);
  const Ids& cases = reading.values().cases(id);
  const bool is_built =
      std::ranges::any_of(reading.values().constructors(id), [](const Rank* rank) { return !rank->arguments.empty(); });
  if (reading.values().is_closed(id) ? cases.size() != 1 : !is_built) return {Expr::variable(Name("state#"), sort)};
  Exprs states;
  for (const Id pattern : cases) states.push_back(terms.to_expr(pattern));
  for (const SymbolId symbol :
       reading.values().is_closed(id) ? std::vector<SymbolId>() : reading.vocabulary().symbols()) {
    const Rank& rank = terms.signature().symbol(symbol).top();
    if (reading.vocabulary().role(symbol) == OpRole::Unknown && terms.sorts().leq(rank.result, id))
      states.push_back(general_call(rank.op));
  }
  return states;
}

}  // namespace

System read_rules(const Reading& reading, const Sort* state, const Start& start) {
  System system{.state = state, .start = start, .moves = rule_steps(reading, state, start.state)};
  if (start.state) system.origins.push_back({"initial state", {}, start.state});
  for (const Expr& shape : start.predicate ? writable_states(reading, start.predicate->arguments[0]) : Exprs())
    system.origins.push_back({"initial state", {}, shape, Expr::application(start.predicate, {shape})});
  return system;
}

System read_system(const Reading& reading, const Sort* state, const Start& start) {
  System system = read_rules(reading, state, start);
  const bool starts_from_constant = start.state && start.state.is_application() && start.state.args().empty();
  if (system.moves.steps.empty() && system.moves.uncovered.empty() && starts_from_constant)
    add_actions(reading, system);
  return system;
}

Expr invariant_at(const Signature& signature, const Operator* predicate, const Sort* state_sort, const Expr& state,
                  Exprs* parameters) {
  const SortOrder& sorts = signature.sorts();
  Exprs args;
  bool has_state = false;
  for (const Sort* sort : predicate->arguments) {
    if (sorts.same_kind(sorts.id(sort), sorts.id(state_sort)) && !std::exchange(has_state, true)) {
      args.push_back(state);
      continue;
    }
    args.push_back(Expr::variable(Name(fmt::format("X## {}", args.size())), sort));
    if (parameters) parameters->push_back(args.back());
  }
  return Expr::application(predicate, std::move(args));
}

}  // namespace doppio::logic

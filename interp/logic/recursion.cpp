#include "logic/recursion.h"

#include <fmt/format.h>

#include <cassert>

#include "logic/size_change.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

// No, if an argument has a sort that the constructor in its place does not build.
bool may_come_to(const Values& values, Id call, const Equation& equation) {
  const TermPool& terms = values.terms();
  const Node& lhs = terms[equation.lhs];
  if (!terms.has_head(call, lhs.symbol)) return false;
  const Symbol& head = terms.head(call);
  if (head.attributes.assoc || head.is_comm() || head.identity_owner || lhs.args.size() != terms[call].args.size())
    return true;
  return std::ranges::equal(lhs.args, terms[call].args, [&](Id pattern, Id arg) {
    // A call that fits none of its declarations may come to fit any.
    std::vector<Id> ill_sorted;
    terms.collect(
        arg, [&](Id part) { return terms.sorts().is_error(terms[part].sort); }, ill_sorted);
    return !values.is_built(pattern) || !ill_sorted.empty() || values.may_have_sort(pattern, terms[arg].sort);
  });
}

// An endless evaluation stays within a cycle of the dependency graph (Arts and Giesl, 2000). That matters where one
// name is used at unrelated sorts of a kind, as `_\in_` is.
void drop_calls_outside_cycles(const Values& values, std::vector<RecursiveCall>& calls) {
  const std::vector<RecursiveCall> all = calls;
  std::erase_if(calls, [&](const RecursiveCall& first) {
    std::vector<bool> is_reached(all.size());
    for (std::vector<Id> pending{first.call}; !pending.empty();) {
      budget::poll();
      const Id call = pending.back();
      pending.pop_back();
      if (may_come_to(values, call, *first.equation)) return false;
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (is_reached[i] || !may_come_to(values, call, *all[i].equation)) continue;
        is_reached[i] = true;
        pending.push_back(all[i].call);
      }
    }
    return true;
  });
}

}  // namespace

Id relevance(TermPool& terms, const Expr& term, std::size_t position, Shape variables, Laziness laziness) {
  if (position == 0) return Id::True;
  const auto first = [&](bool truth) {
    return terms.same(terms.holds(terms.intern(term.arg(0), variables)), TermPool::truth(truth));
  };
  switch (terms.signature().symbol(terms.signature().symbol_of(term)).builtin()) {
    case Builtin::If: return first(position == 1);
    case Builtin::AndAlso:
    case Builtin::Conjunction: return first(true);
    case Builtin::OrElse: return first(false);
    case Builtin::And:
    case Builtin::Implies: return laziness == Laziness::OfValue ? first(true) : Id::True;
    case Builtin::Or: return laziness == Laziness::OfValue ? first(false) : Id::True;
    default: return Id::True;
  }
}

Recursions::Recursions(const Equations& equations, const Overlaps& overlaps)
    : equations_(equations),
      overlaps_(overlaps),
      values_(equations.values()),
      terms_(values_.terms()),
      sizes_(equations) {}

const std::vector<bool>& Recursions::reachable_from(SymbolId start) const {
  const auto [place, is_new] = reachable_.try_emplace(start, terms_.signature().symbol_count());
  std::vector<bool>& reached = place->second;
  for (std::vector<SymbolId> pending(is_new ? 1 : 0, start); !pending.empty();) {
    const SymbolId caller = pending.back();
    pending.pop_back();
    const auto [known, is_unread] = callees_.try_emplace(caller);
    for (const Equation* equation : is_unread ? equations_.definitions(caller) : EquationList()) {
      if (equation->standing != Standing::Definition) continue;
      for (const Expr* part : {&equation->axiom.rhs, &equation->axiom.condition}) {
        any_subterm(*part, [&, &callees = known->second](const Expr& call) {
          if (call.is_application()) add_unique(callees, terms_.signature().symbol_of(call));
          return false;
        });
      }
      // What an equation leaves over of a collection is joined to its right side.
      if (terms_.is_assoc(caller)) add_unique(known->second, caller);
    }
    for (const SymbolId callee : known->second) {
      if (!reached[index_of(callee)]) pending.push_back(callee);
      reached[index_of(callee)] = true;
    }
  }
  return reached;
}

const Recursion* Recursions::of(SymbolId symbol) const {
  if (const auto known = known_.find(symbol); known != known_.end()) return known->second;
  const std::vector<bool>& reached = reachable_from(symbol);
  if (!reached[index_of(symbol)]) return known_[symbol] = nullptr;
  Recursion& recursion = store_.emplace_back();
  for (const SymbolId other : values_.vocabulary().symbols()) {
    if (reached[index_of(other)] && reachable_from(other)[index_of(symbol)]) recursion.symbols.push_back(other);
  }
  for (const SymbolId member : recursion.symbols) {
    for (const Equation* equation : equations_.definitions(member)) {
      if (equation->standing != Standing::Definition) continue;
      Ids guards;
      if (equation->axiom.condition) add_calls(*equation, equation->axiom.condition, guards, recursion);
      guards.push_back(equation->condition);
      add_calls(*equation, equation->axiom.rhs, guards, recursion);
      // It then stands for the call on all that is left over too.
      if (terms_.is_assoc(member) && values_.is_built(equation->lhs) &&
          sizes_.compare(equation->rhs, equation->lhs) != Size::Smaller)
        recursion.calls.push_back({equation, equation->lhs, guards});
    }
  }
  drop_calls_outside_cycles(values_, recursion.calls);
  // Only now, since the work may be given up before all the calls are listed.
  for (const SymbolId member : recursion.symbols) known_[member] = &recursion;
  return &recursion;
}

void Recursions::add_calls(const Equation& equation, const Expr& term, Ids& guards, Recursion& recursion) const {
  if (!term.is_application()) return;
  budget::poll();
  for (std::size_t position = 0; position < term.args().size(); ++position) {
    guards.push_back(relevance(terms_, term, position, Shape::Variable, Laziness::OfEvaluation));
    add_calls(equation, term.arg(position), guards, recursion);
    guards.pop_back();
  }
  const SymbolId callee = terms_.signature().symbol_of(term);
  if (!contains(recursion.symbols, callee)) return;
  const Id call = terms_.intern(term, Shape::Variable);
  if (!terms_.has_head(call, callee)) return;
  // A built-in operator at its own rank calls nothing.
  if (terms_.head(call).polymorphic || !values_.is_builtin_call(call))
    recursion.calls.push_back({&equation, call, guards});
}

bool Recursions::passes_size_change(std::span<const RecursiveCall> calls, FunctionRef<bool(SymbolId)> is_total) const {
  // The arguments of an operator that may reorder or regroup them count as one.
  const auto parameters = [&](Id call) {
    const Node& node = terms_[call];
    std::vector<Ids> groups;
    if (terms_.is_assoc(node.symbol) || terms_.is_comm(node.symbol)) return std::vector<Ids>{node.args};
    for (const Id arg : node.args) groups.push_back({arg});
    return groups;
  };
  const auto passes = [&](const Sizes& sizes) {
    std::vector<SizeChange> graphs;
    for (const RecursiveCall& call : calls) {
      const std::vector<Ids> from = parameters(call.equation->lhs);
      const std::vector<Ids> to = parameters(call.call);
      SizeChange& graph =
          graphs.emplace_back(SizeChange{terms_[call.equation->lhs].symbol, terms_[call.call].symbol, {}});
      // A longer call is evaluated pair by pair, and a pair's value may be large.
      if (terms_[call.call].args.size() > terms_.head(call.call).arity() && !values_.is_built(call.call)) continue;
      for (std::size_t i = 0; i < from.size(); ++i) {
        for (std::size_t j = 0; j < to.size(); ++j) {
          const SortId sort = terms_[from[i][0]].sort;
          if (from[i].size() == 1 && values_.vocabulary().is_builtin(sort)) continue;
          if (const Size size = sizes.compare(as_span(to[j]), as_span(from[i])); size != Size::Unrelated) {
            if (from[i].size() > 1 || to[j].size() > 1 || !values_.vocabulary().is_builtin(terms_[to[j][0]].sort))
              graph.arcs.push_back({static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(j), size == Size::Smaller});
          }
        }
      }
    }
    return descends_for_ever(std::move(graphs));
  };
  if (passes(sizes_)) return true;
  std::vector<Id> roots;
  for (const RecursiveCall& call : calls)
    roots.insert(roots.end(), terms_[call.call].args.begin(), terms_[call.call].args.end());
  Sizes finer = sizes_;
  finer.bound_calls(equations_.reach(roots), is_total);
  return passes(finer);
}

Id Recursions::parameter(SymbolId symbol, std::size_t position) const {
  return terms_.leaf(Shape::Variable, fmt::format("parameter# {}", position),
                     terms_.signature().symbol(symbol).top().arguments[position]);
}

bool Recursions::is_ranking(const Recursion& recursion, const Ranking& ranking) const {
  if (!std::ranges::equal(recursion.symbols, ranking, {}, {}, &std::pair<SymbolId, Id>::first)) return false;
  const bool is_numeric = values_.is_integer(terms_[ranking[0].second].sort);
  return std::ranges::all_of(ranking, [&](const std::pair<SymbolId, Id>& entry) {
    const auto [symbol, rank] = entry;
    Ids parameters;
    for (std::size_t i = 0; i < terms_.signature().symbol(symbol).arity(); ++i)
      parameters.push_back(parameter(symbol, i));
    const auto is_parameter = [&](Id variable) { return contains(parameters, variable); };
    const auto is_recursive = [&](SymbolId other) { return contains(recursion.symbols, other); };
    if (terms_.is_assoc(symbol) || terms_.is_comm(symbol) || terms_[rank].has_unknowns) return false;
    if (!is_numeric) return is_parameter(rank) && values_.is_closed(terms_[rank].sort);
    return values_.is_integer(terms_[rank].sort) &&
           std::ranges::all_of(terms_.leaves(rank, Shape::Variable), is_parameter) &&
           std::ranges::none_of(equations_.reach(std::array{rank}), is_recursive);
  });
}

Id Recursions::rank_of(Id call, const Ranking& ranking) const {
  const Node& node = terms_[call];
  Replacements arguments;
  for (std::size_t i = 0; i < node.args.size(); ++i) arguments.push_back({parameter(node.symbol, i), node.args[i]});
  const auto entry = std::ranges::find(ranking, node.symbol, &std::pair<SymbolId, Id>::first);
  assert(entry != ranking.end());
  return terms_.reshape(terms_.replace(entry->second, arguments), Shape::Variable, Shape::Unknown);
}

std::vector<Sequent> Recursions::descent(const RecursiveCall& call, const Ranking& ranking, bool strictly) const {
  Ids hypotheses;
  for (const Id guard : call.guards) hypotheses.push_back(terms_.reshape(guard, Shape::Variable, Shape::Unknown));
  const Id lhs = terms_.reshape(call.equation->lhs, Shape::Variable, Shape::Unknown);
  hypotheses.push_back(overlaps_.its_turn(*call.equation));
  const Id before = rank_of(call.equation->lhs, ranking);
  const Id after = rank_of(call.call, ranking);
  if (values_.is_integer(terms_[ranking[0].second].sort)) {
    if (!values_.is_integer(values_.sort_of(before)) || !values_.is_integer(values_.sort_of(after)))
      return {{{}, Id::False}};
    const SymbolId at_least = terms_.signature().symbol_of(terms_.signature().builtin_operator(Builtin::GreaterEqual));
    if (!strictly) return {{hypotheses, terms_.apply(at_least, {before, after})}};
    return {{hypotheses, terms_.all({terms_.negate(terms_.apply(at_least, {after, before})),
                                     terms_.apply(at_least, {before, terms_.integer(0)})})}};
  }
  if (!strictly) return {{hypotheses, terms_.same(before, after)}};
  std::vector<Sequent> cases;
  const Id parameter = std::ranges::find(ranking, terms_[lhs].symbol, &std::pair<SymbolId, Id>::first)->second;
  if (!terms_.sorts().leq(values_.sort_of(before), terms_[parameter].sort)) return {{{}, Id::False}};
  for (const Id pattern : values_.cases(terms_[parameter].sort)) {
    const Id value = terms_.reshape(pattern, Shape::Variable, Shape::Unknown);
    Ids parts;
    for (const Id part : terms_.leaves(value, Shape::Unknown)) {
      if (terms_.sorts().same_kind(terms_[part].sort, terms_[after].sort) &&
          sizes_.compare(part, value) == Size::Smaller)
        parts.push_back(terms_.same(after, part));
    }
    cases.push_back({hypotheses, terms_.any(std::move(parts))});
    cases.back().hypotheses.push_back(terms_.same(before, value));
  }
  return cases;
}

}  // namespace doppio::logic

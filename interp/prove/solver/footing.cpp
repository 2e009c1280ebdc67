#include "prove/solver/footing.h"

#include <fmt/core.h>

#include "prove/solver/case_search.h"
#include "support/budget.h"
#include "syntax/printer.h"

namespace doppio::symbolic {
namespace {

constexpr std::size_t kCasesForOneEquation = 200;

// The sort of its value, if it has one: a call whose arguments may not fit is stuck, or gives what is declared.
SortId sort_of_value(const TermPool& terms, Id term) {
  budget::poll();
  const Node& node = terms[term];
  if (!terms.sorts().is_error(node.sort) || node.args.empty()) return node.sort;
  SmallVector<SortId> parts;
  for (const Id arg : node.args) parts.push_back(sort_of_value(terms, arg));
  if (node.shape == Shape::If) return terms.sorts().join(parts[1], parts[2]);
  const auto result = [&](std::span<const SortId> arguments) {
    const SortId sort = terms.signature().result_sort(node.symbol, arguments);
    return terms.sorts().is_error(sort) ? terms.head(term).top().result : sort;
  };
  if (!terms.head(term).attributes.assoc) return result(as_span(parts));
  SortId sort = parts.back();
  for (std::size_t i = parts.size() - 1; i-- > 0;) sort = result(std::array{parts[i], sort});
  return sort;
}

// A formula that implies that `term` is a `sort`.
Id membership(Normaliser& normaliser, Id term, SortId sort) {
  budget::poll();
  TermPool& terms = normaliser.terms();
  const SortOrder& sorts = terms.sorts();
  const SortId given = sort_of_value(terms, term);
  if (sorts.leq(given, sort)) return Id::True;
  if (const Node& node = terms[term]; node.shape == Shape::If) {
    return terms.make(Shape::And,
                      {terms.implies(node.args[0], membership(normaliser, node.args[1], sort)),
                       terms.implies(terms.negate(node.args[0]), membership(normaliser, node.args[2], sort))});
  }
  if (const Id value = normaliser.evaluate(term); value != term) return membership(normaliser, value, sort);
  const auto is_below = [&](SortId lower, SortRole role) {
    return sorts.has_role(role) && sorts.leq(lower, sorts.with_role(role));
  };
  const Operator* at_least = terms.signature().builtin_operator(Builtin::GreaterEqual);
  if (!at_least || (!is_below(given, SortRole::Int) && !is_below(given, SortRole::Nat))) return Id::False;
  const auto includes = [&](SortRole role) { return sorts.has_role(role) && sorts.leq(sorts.with_role(role), sort); };
  const Id zero = terms.same(term, terms.integer(0));
  Ids ways;
  if (includes(SortRole::Nat) || includes(SortRole::Zero)) ways.push_back(zero);
  if (includes(SortRole::Negative)) ways.push_back(terms.negate(zero));
  if (includes(SortRole::Positive))
    ways.push_back(terms.apply(terms.signature().symbol_of(at_least), {term, terms.integer(1)}));
  return terms.make(Shape::Or, std::move(ways));
}

// Whether `equation` gives a `sort`, with those of its variables narrowed that `values` names. By induction on
// rewriting, the calls in its right side may be taken to have their declared sorts.
bool gives(Normaliser& normaliser, const Equation& equation, SortId sort, Replacements values) {
  TermPool& terms = normaliser.terms();
  if (terms.sorts().leq(sort_of_value(terms, equation.rhs), sort)) return true;
  for (const Id part : {equation.lhs, equation.condition}) {
    for (const Id variable : terms.leaves(part, Shape::Variable)) {
      if (replacement_for(values, variable) == Id::None)
        values.push_back({variable, normaliser.specification().fresh(Shape::Unknown, terms[variable].sort, 0, "part")});
    }
  }
  const Id fits = membership(normaliser, terms.replace(equation.rhs, values), sort);
  if (fits == Id::True) return true;
  const Id goal = terms.implies(terms.replace(equation.condition, values), fits);
  return CaseSearch(normaliser.specification(), {goal}, {kCasesForOneEquation, 0}).run().has_value();
}

// A sort that an instance of the left side has, and that the right side may not have.
std::optional<SortId> sort_left(Normaliser& normaliser, const Equation& equation) {
  TermPool& terms = normaliser.terms();
  const Node& call = terms[equation.lhs];
  if (const SortId sort = sort_of_value(terms, equation.lhs); !gives(normaliser, equation, sort, {})) return sort;
  for (const Rank& rank : terms.head(equation.lhs).ranks) {
    if (terms.sorts().leq(call.sort, rank.result) || rank.arguments.size() != call.args.size()) continue;
    if (!std::ranges::equal(call.args, rank.arguments,
                            [&](Id arg, SortId wanted) { return normaliser.may_have_sort(arg, wanted); }))
      continue;
    Replacements narrowed;
    for (std::size_t i = 0; i < call.args.size(); ++i) {
      const Node& arg = terms[call.args[i]];
      if (arg.shape == Shape::Variable && arg.sort != rank.arguments[i] &&
          terms.sorts().leq(rank.arguments[i], arg.sort))
        narrowed.push_back(
            {call.args[i], normaliser.specification().fresh(Shape::Unknown, rank.arguments[i], 0, "part")});
    }
    if (!gives(normaliser, equation, rank.result, narrowed)) return rank.result;
  }
  return std::nullopt;
}

// Whether its `strat:` lets an equation take an unevaluated argument whose value an earlier equation would take.
bool is_tried_too_early(Specification& specification, SymbolId id) {
  const TermPool& terms = specification.terms();
  const Symbol& symbol = terms.signature().symbol(id);
  if (!symbol.attributes.strategy || symbol.builtin() != Builtin::None) return false;
  const std::vector<int>& strategy = *symbol.attributes.strategy;
  const auto top = std::ranges::find(strategy, 0);
  for (std::size_t place = 0; place < symbol.arity(); ++place) {
    if (std::find(strategy.begin(), top, static_cast<int>(place) + 1) != top) continue;
    bool is_inspected = false;
    for (const Equation& equation : specification.equations(id)) {
      const Ids& args = terms[equation.lhs].args;
      const Id pattern = args[place];
      const bool is_variable = terms[pattern].shape == Shape::Variable;
      if (is_variable && is_inspected) return true;
      is_inspected |= !is_variable || !terms.sorts().leq(symbol.top().arguments[place], terms[pattern].sort) ||
                      std::ranges::count_if(args, [&](Id arg) { return terms.occurs(pattern, arg); }) > 1;
    }
  }
  return false;
}

// `pending` are the sorts in search of whose values this one is asked about: a smallest value has none of them inside.
bool has_value(Specification& specification, SortId sort, std::vector<SortId>& pending) {
  budget::poll();
  if (!specification.is_closed(sort)) return true;
  if (contains(pending, sort)) return false;
  const SortOrder& sorts = specification.sorts();
  const auto is_open_below = [&](const Sort* lower) {
    return sorts.leq(sorts.id(lower), sort) && !specification.is_closed(sorts.id(lower));
  };
  const auto can_build = [&](const Rank* rank) {
    return std::ranges::all_of(rank->arguments,
                               [&](SortId argument) { return has_value(specification, argument, pending); });
  };
  pending.push_back(sort);
  const bool found = std::ranges::any_of(sorts.declared(), is_open_below) ||
                     std::ranges::any_of(specification.constructors(sort), can_build);
  pending.pop_back();
  return found;
}

}  // namespace

std::string flaw_in_footing(Specification& specification, std::vector<Id> roots) {
  TermPool& terms = specification.terms();
  HashSet<Id> seen;
  HashSet<SortId> sorts;
  HashSet<SymbolId> symbols;
  Normaliser normaliser(specification, Normaliser::Mode::Symbolic);
  const auto follow = [&](const Equation& equation) { roots.insert(roots.end(), {equation.rhs, equation.condition}); };
  while (!roots.empty()) {
    budget::poll();
    const Id term = roots.back();
    roots.pop_back();
    if (!seen.insert(term).second) continue;
    const Node& node = terms[term];
    roots.insert(roots.end(), node.args.begin(), node.args.end());
    if (sorts.insert(node.sort).second) {
      if (std::vector<SortId> pending;
          !has_value(specification, node.sort, pending) && specification.is_generated(node.sort)) {
        return fmt::format("the constructors of `{}` build no value", terms.sorts().display_name(node.sort));
      }
      for (const Equation& equation : specification.equalities(terms.sorts().kind(node.sort))) follow(equation);
    }
    if (node.shape != Shape::Application || !symbols.insert(node.symbol).second) continue;
    if (is_tried_too_early(specification, node.symbol)) {
      return fmt::format("the `strat:` of `{}` may decide which of its equations applies",
                         terms.head(term).op->name.view());
    }
    for (const Equation& equation : specification.equations(node.symbol)) {
      if (equation.axiom->from_prelude || equation.is_assumption) continue;
      follow(equation);
      if (const std::optional<SortId> sort = sort_left(normaliser, equation)) {
        return fmt::format("`{}` may give a value outside the declared sort `{}`",
                           Printer(specification.module()).axiom(*equation.axiom), terms.sorts().display_name(*sort));
      }
    }
  }
  return {};
}

}  // namespace doppio::symbolic

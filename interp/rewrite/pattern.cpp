#include "rewrite/pattern.h"

#include <fmt/format.h>

#include "term/convert.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

bool can_match_value(Terms& terms, const Pattern& pattern, Term value);

// Whether the pattern can lose its top operator, and be one of its arguments, for which `test` holds.
bool can_collapse_to(Terms& terms, const Pattern& pattern, FunctionRef<bool(const Pattern&)> test) {
  if (pattern.args.empty() || !terms.matches_identity(pattern.symbol)) return false;
  const auto staying = std::ranges::count(pattern.args, false, &Pattern::optional);
  return staying <= 1 && std::ranges::any_of(pattern.args, [&](const Pattern& arg) {
           return (staying == 0 || !arg.optional) && test(arg);
         });
}

bool can_match_value(Terms& terms, const Pattern& pattern, Term value) {
  if (pattern.is_variable()) return terms.has_sort(value, pattern.sort);
  if (pattern.kind == Pattern::Kind::Literal) return terms.equal(pattern.literal, value);
  return pattern.symbol == value.symbol() ||
         can_collapse_to(terms, pattern, [&](const Pattern& arg) { return can_match_value(terms, arg, value); });
}

bool can_match_symbol(Terms& terms, const Pattern& pattern, SymbolId symbol) {
  if (pattern.is_variable()) {
    return std::ranges::any_of(terms.signature().symbol(symbol).ranks,
                               [&](const Rank& rank) { return terms.sorts().leq(rank.result, pattern.sort); });
  }
  return pattern.symbol == symbol ||
         can_collapse_to(terms, pattern, [&](const Pattern& arg) { return can_match_symbol(terms, arg, symbol); });
}

Pattern build(Terms& terms, Arena& arena, const Expr& expr, Exprs& variables) {
  const Signature& signature = terms.signature();
  Pattern pattern;
  pattern.symbol = signature.symbol_of(expr);
  if (expr.is_variable()) {
    pattern.sort = signature.sort_of(expr);
    pattern.variable = static_cast<std::size_t>(std::ranges::find(variables, expr) - variables.begin());
    if (pattern.variable == variables.size()) variables.push_back(expr);
    return pattern;
  }
  if (!expr.is_application()) {
    pattern.kind = Pattern::Kind::Literal;
    pattern.literal = arena.pin(to_atom(terms, expr));
    return pattern;
  }
  budget::poll();
  const SymbolId symbol = pattern.symbol;
  const bool assoc = terms.is_assoc(symbol);
  const bool identity = terms.matches_identity(symbol);
  if (assoc) {
    pattern.kind = terms.is_comm(symbol) ? Pattern::Kind::Bag : Pattern::Kind::Sequence;
    for (const Expr& part : flatten(signature, symbol, expr))
      pattern.args.push_back(build(terms, arena, part, variables));
  } else {
    pattern.kind = terms.is_comm(symbol) || identity ? Pattern::Kind::Pair : Pattern::Kind::Free;
    pattern.args.reserve(expr.args().size());
    for (const Expr& arg : expr.args()) pattern.args.push_back(build(terms, arena, arg, variables));
  }
  for (Pattern& arg : pattern.args) {
    arg.wide = assoc && can_match_symbol(terms, arg, symbol);
    arg.optional = identity && can_match_value(terms, arg, terms.identity(symbol));
  }
  return pattern;
}

}  // namespace

std::size_t Pattern::occurrences(std::size_t of_variable) const {
  auto count = static_cast<std::size_t>(is_variable() && variable == of_variable);
  for (const Pattern& arg : args) count += arg.occurrences(of_variable);
  return count;
}

Pattern make_pattern(Terms& terms, Arena& arena, const Expr& expr, Exprs& variables) {
  const bool has_identities = any_subterm(expr, [&](const Expr& part) {
    return part.args().size() == 2 && terms.matches_identity(terms.signature().symbol_of(part));
  });
  return build(terms, arena, has_identities ? remove_identities(terms.signature(), expr) : expr, variables);
}

Pattern make_extension(Terms& terms, SymbolId symbol, Exprs& variables) {
  Pattern pattern;
  pattern.sort = terms.sorts().kind(terms.signature().symbol(symbol).top().result);
  pattern.variable = variables.size();
  pattern.wide = pattern.optional = pattern.extension = true;
  variables.push_back(Expr::variable(Name(fmt::format("rest {}", variables.size())), terms.sorts().sort(pattern.sort)));
  return pattern;
}

bool holds_all_parts(const Signature& signature, SymbolId symbol, SortId sort) {
  const auto fits = [&](SortId part) { return signature.sorts().leq(part, sort); };
  return std::ranges::all_of(signature.symbol(symbol).ranks, [&](const Rank& rank) {
    return fits(rank.result) && std::ranges::all_of(rank.arguments, fits);
  });
}

}  // namespace doppio

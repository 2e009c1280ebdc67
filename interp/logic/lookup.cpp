#include "logic/lookup.h"

namespace doppio::logic {

Id Lookup::rest(const Values& values, const Equation& definition) const {
  const TermPool& terms = values.terms();
  const Node& collection = terms[terms[definition.lhs].args[place]];
  const auto found =
      std::ranges::find_if(collection.args, [&](Id part) { return values.is_splice(collection.symbol, part); });
  return found == collection.args.end() ? Id::None : *found;
}

std::optional<Lookup> read_lookup(const Equations& equations, SymbolId symbol) {
  const Values& values = equations.values();
  TermPool& terms = values.terms();
  const EquationList& definitions = equations.definitions(symbol);
  const auto hit =
      std::ranges::find_if(definitions, [&](const Equation* it) { return terms[it->rhs].shape == Shape::If; });
  if (hit == definitions.end() || values.vocabulary().role(symbol) != OpRole::Defined || terms.is_assoc(symbol) ||
      terms.is_comm(symbol))
    return std::nullopt;
  const Ids& patterns = terms[(*hit)->lhs].args;
  const auto built = std::ranges::find_if(patterns, [&](Id pattern) { return values.is_built(pattern); });
  if (built == patterns.end()) return std::nullopt;
  const Lookup lookup{static_cast<std::size_t>(built - patterns.begin()), *hit};
  const SymbolId join = terms[*built].symbol;
  const Id unit = terms.identity(join);
  const auto is_idempotence = [](const Equation* law) { return law->is_law; };
  if (!terms.is_assoc(join) || !terms.is_comm(join) || unit == Id::None ||
      !std::ranges::all_of(equations.definitions(join), is_idempotence))
    return std::nullopt;
  const auto has_its_form = [&](const Equation* definition) {
    Ids args = terms[definition->lhs].args;
    const Id collection = args[lookup.place];
    const auto is_other_variable = [&](Id arg) { return arg == collection || terms[arg].shape == Shape::Variable; };
    if (collection == unit) return std::ranges::all_of(args, is_other_variable) && std::ranges::count(args, unit) == 1;
    const Id rest = lookup.rest(values, *definition);
    if (!terms.has_head(collection, join) || terms[collection].args.size() != 2 || rest == Id::None ||
        terms[rest].shape != Shape::Variable ||
        !terms.sorts().leq(terms.head(collection).top().result, terms[rest].sort))
      return false;
    const Id entry = terms[collection].args[terms[collection].args[0] == rest ? 1 : 0];
    const bool is_hit = definition == lookup.hit;
    const Ids& parts = terms[definition->rhs].args;
    const Ids on_entry =
        is_hit ? Ids{entry, definition->condition, parts[0], parts[1]} : Ids{entry, definition->condition};
    const auto looks_further = [&](Id term) {
      return terms.occurs(rest, term) || contains(equations.reach(std::array{term}), symbol);
    };
    // An entry has to match in one way only.
    const auto is_rewritten = [&](Id part) {
      const SymbolId head = terms[part].symbol;
      return terms[part].shape == Shape::Application && (values.is_reducible(part) || terms.is_assoc(head) ||
                                                         terms.is_comm(head) || terms.identity(head) != Id::None);
    };
    std::vector<Id> reducible;
    terms.collect(entry, is_rewritten, reducible);
    args[lookup.place] = rest;
    return std::ranges::all_of(args, [&](Id arg) { return terms[arg].shape == Shape::Variable; }) &&
           std::ranges::count(args, rest) == 1 && !values.is_splice(join, entry) && reducible.empty() &&
           std::ranges::none_of(on_entry, looks_further) && definition->matches.empty() &&
           (is_hit ? parts[2] : definition->rhs) == terms.with_args(definition->lhs, args);
  };
  return std::ranges::all_of(definitions, has_its_form) ? std::optional(lookup) : std::nullopt;
}

std::optional<SymbolId> projected_pair(const Equations& equations, SymbolId symbol) {
  const Values& values = equations.values();
  TermPool& terms = values.terms();
  const EquationList& definitions = equations.definitions(symbol);
  if (values.vocabulary().role(symbol) != OpRole::Defined || definitions.size() != 1) return std::nullopt;
  const Equation& equation = *definitions[0];
  const Id pair = terms[equation.lhs].args.size() == 1 ? terms[equation.lhs].args[0] : Id::True;
  if (!values.is_built(pair) || values.is_reducible(pair) || equation.condition != Id::True) return std::nullopt;
  const Node& node = terms[pair];
  const std::vector<Rank>& ranks = terms.head(pair).ranks;
  const auto is_any_part = [&](Id part) {
    return terms[part].shape == Shape::Variable && std::ranges::count(ranks[0].arguments, terms[part].sort) == 2;
  };
  const bool is_projection = terms.is_comm(node.symbol) && !terms.is_assoc(node.symbol) &&
                             terms.identity(node.symbol) == Id::None && values.vocabulary().is_tight(node.sort) &&
                             ranks.size() == 1 && node.args[0] != node.args[1] &&
                             std::ranges::all_of(node.args, is_any_part) && contains(node.args, equation.rhs) &&
                             terms.sorts().leq(terms[equation.rhs].sort, terms[equation.lhs].sort);
  return is_projection ? std::optional(node.symbol) : std::nullopt;
}

Id law_of_projections(const Equations& equations, SymbolId pair) {
  TermPool& terms = equations.values().terms();
  std::array<Ids, 2> orders;
  for (const SymbolId symbol : equations.values().vocabulary().symbols()) {
    if (projected_pair(equations, symbol) != pair) continue;
    const Axiom& written = equations.definitions(symbol)[0]->axiom;
    const SortId sort = terms.signature().sort_of(written.rhs);
    const Ids parts{terms.leaf(Shape::Variable, "one#", sort), terms.leaf(Shape::Variable, "other#", sort)};
    const std::size_t place = written.lhs.arg(0).arg(0) == written.rhs ? 0 : 1;
    const Id call = terms.apply(symbol, {terms.apply(pair, parts)});
    orders[0].push_back(terms.same(call, parts[place]));
    orders[1].push_back(terms.same(call, parts[1 - place]));
  }
  return terms.any({terms.all(orders[0]), terms.all(orders[1])});
}

}  // namespace doppio::logic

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
    if (collection == unit) return true;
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
    const auto is_rewritten = [&](Id part) { return values.is_reducible(part); };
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

}  // namespace doppio::logic

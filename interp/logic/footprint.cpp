#include "logic/footprint.h"

#include "logic/places.h"

namespace doppio::logic {

Footprint::Footprint(const Reading& reading, std::span<const SymbolId> symbols, std::span<const SortId> sorts) {
  const Signature& signature = reading.terms().signature();
  for (const SymbolId symbol : symbols) operators_.push_back(read(reading, signature.symbol(symbol).op));
  for (const SortId sort : sorts) {
    for (const Rank* rank : reading.values().constructors(sort)) {
      if (reading.values().is_closed(sort) && !contains(symbols, signature.symbol_of(rank->op)))
        operators_.push_back(read(reading, rank->op));
    }
    if (!signature.sorts().is_error(sort)) sorts_.push_back(read(reading, signature.sorts().sort(sort)));
  }
}

// The lists are sorted by address, since an importer may bring the same things in another order. None is shown.
Footprint::OfOperator Footprint::read(const Reading& reading, const Operator* op) {
  const TermPool& terms = reading.terms();
  const SymbolId id = terms.signature().symbol_of(op);
  const Symbol& symbol = terms.signature().symbol(id);
  OfOperator found{op,
                   reading.vocabulary().role(id),
                   {},
                   {terms.is_assoc(id), terms.is_comm(id), symbol.matches_identity(), symbol.lower.has_value()},
                   {}};
  for (const Rank& rank : symbol.ranks) {
    if (!reading.vocabulary().is_from_prelude(rank)) found.declarations.push_back(rank.op);
  }
  std::ranges::sort(found.declarations);
  if (symbol.builtin() == Builtin::None) found.equations.push_back(symbol.identity());
  for (const Equation* equation : reading.equations().definitions(id)) {
    if (equation->standing == Standing::Definition)
      found.equations.insert(found.equations.end(),
                             {equation->written->lhs, equation->axiom.rhs, equation->axiom.condition});
  }
  return found;
}

Footprint::OfSort Footprint::read(const Reading& reading, const Sort* sort) {
  const SortOrder& sorts = reading.terms().sorts();
  const Values& values = reading.values();
  const SortId id = sorts.id(sort);
  OfSort found{sort, {values.is_closed(id), reading.vocabulary().is_tight(id), reading.terms().is_coarse(id)}, {}, {}};
  for (const Sort* lower : sorts.declared()) {
    if (sorts.leq(sorts.id(lower), id)) found.below.push_back(lower);
  }
  for (const auto* ranks : {&values.constructors(id), &values.additions(id)}) {
    for (const Rank* rank : *ranks) {
      if (!values.is_open(id)) found.builders.push_back(rank->op);
    }
  }
  std::ranges::sort(found.below);
  std::ranges::sort(found.builders);
  return found;
}

bool Footprint::is_kept_by(const Reading& reading) const {
  const Signature& signature = reading.terms().signature();
  return std::ranges::all_of(
             operators_,
             [&](const OfOperator& known) { return signature.has(known.op) && read(reading, known.op) == known; }) &&
         std::ranges::all_of(sorts_, [&](const OfSort& known) {
           return signature.sorts().has(known.sort) && read(reading, known.sort) == known;
         });
}

std::optional<Footprint> Footprint::without_definitions_of(const Module& block) const {
  Footprint rest = *this;
  std::size_t definitions = 0;
  for (const auto& op : block.own_operators()) {
    // It has no identity, and then three parts for each equation.
    const auto known = std::ranges::find(rest.operators_, op.get(), &OfOperator::op);
    if (known == rest.operators_.end() || known->role != OpRole::Defined || known->declarations.size() != 1 ||
        known->equations.at(0))
      return std::nullopt;
    definitions += known->equations.size() / 3;
    rest.operators_.erase(known);
  }
  return definitions == block.own_axioms().size() ? std::optional(rest) : std::nullopt;
}

std::vector<SymbolId> Footprint::symbols(const Reading& reading) const {
  std::vector<SymbolId> found;
  const Signature& signature = reading.terms().signature();
  for (const OfOperator& known : operators_) {
    if (signature.has(known.op)) found.push_back(signature.symbol_of(known.op));
  }
  return found;
}

std::vector<SortId> Footprint::sorts(const Reading& reading) const {
  std::vector<SortId> found;
  for (const OfSort& known : sorts_) {
    if (reading.terms().sorts().has(known.sort)) found.push_back(reading.terms().sorts().id(known.sort));
  }
  return found;
}

bool only_adds_definitions(const Reading& base, const Reading& wider) {
  std::vector<SortId> sorts;
  for (const Sort* sort : base.terms().sorts().declared()) {
    if (sort->role == SortRole::None) sorts.push_back(base.terms().sorts().id(sort));
  }
  const auto is_old = [&](const Equation* axiom) {
    return std::ranges::any_of(base.equations().axioms(), [&](const Equation* old) {
      return old->standing == axiom->standing && old->axiom.lhs == axiom->axiom.lhs &&
             old->axiom.rhs == axiom->axiom.rhs && old->axiom.condition == axiom->axiom.condition;
    });
  };
  const auto extends_builtin = [&](const Sort* sort) {
    const auto count = [&](const Reading& reading) {
      const SortId id = reading.terms().sorts().id(sort);
      return reading.values().constructors(id).size() + reading.values().additions(id).size();
    };
    return sort->role != SortRole::None && sort->role != SortRole::Universal && count(wider) != count(base);
  };
  return wider.module()->includes(base.module().get()) &&
         Footprint(base, base.vocabulary().symbols(), sorts).is_kept_by(wider) &&
         std::ranges::none_of(base.terms().sorts().declared(), extends_builtin) &&
         std::ranges::all_of(wider.equations().axioms(), is_old) &&
         std::ranges::is_permutation(rules_of(*base.module()), rules_of(*wider.module()));
}

}  // namespace doppio::logic

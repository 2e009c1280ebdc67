#include "logic/sizes.h"

#include "logic/equality.h"
#include "support/budget.h"

namespace doppio::logic {

Sizes::Sizes(const Equations& equations) : equations_(equations), values_(equations.values()), terms_(values_.terms()) {
  const Vocabulary& vocabulary = values_.vocabulary();
  for (const SymbolId symbol : vocabulary.symbols()) {
    if (vocabulary.is_constructor(symbol) && terms_.identity(symbol) != Id::None)
      add_unique(identities_, terms_.identity(symbol));
  }
  // The greatest fixed point, by induction on rewriting.
  for (bool grew = true; std::exchange(grew, false);) {
    for (const SymbolId symbol : vocabulary.symbols()) {
      const auto may_grow = [&](const Equation* equation) {
        return compare(equation->rhs, equation->lhs) == Size::Unrelated;
      };
      if (!vocabulary.is_reducible(symbol) || contains(growing_, symbol) ||
          std::ranges::none_of(equations.definitions(symbol), may_grow))
        continue;
      growing_.push_back(symbol);
      grew = true;
    }
  }
}

bool Sizes::may_grow(SymbolId symbol) const {
  const auto grows = [&](Id part) { return values_.is_built(part) && contains(growing_, terms_[part].symbol); };
  std::vector<Id> found;
  for (const Equation* definition : equations_.definitions(symbol)) terms_.collect(definition->lhs, grows, found);
  return !found.empty();
}

void Sizes::bound_calls(std::span<const SymbolId> symbols, FunctionRef<bool(SymbolId)> is_total) {
  for (const SymbolId id : symbols) {
    const Symbol& symbol = terms_.signature().symbol(id);
    if (values_.vocabulary().role(id) != OpRole::Defined || terms_.is_assoc(id) || terms_.is_comm(id) || symbol.lower ||
        terms_.identity(id) != Id::None) {
      continue;
    }
    for (std::size_t position = 0; position < symbol.arity(); ++position) {
      if (terms_.sorts().same_kind(symbol.top().arguments[position], symbol.top().result) && is_total(id))
        bounded_.emplace_back(id, position);
    }
  }
  const auto fails = [&](const std::pair<SymbolId, std::size_t>& bound) {
    return std::ranges::any_of(equations_.definitions(bound.first), [&](const Equation* equation) {
      return compare(equation->rhs, terms_[equation->lhs].args[bound.second]) == Size::Unrelated;
    });
  };
  for (auto failing = std::ranges::find_if(bounded_, fails); failing != bounded_.end();
       failing = std::ranges::find_if(bounded_, fails))
    bounded_.erase(failing);
}

std::ptrdiff_t Sizes::weight(Id term) const {
  const Node& node = terms_[term];
  if (node.args.empty()) return contains(identities_, term) ? 0 : 1;
  if (terms_.identity(node.symbol) != Id::None) return 0;
  return terms_.is_assoc(node.symbol) ? std::ssize(node.args) - 1 : 1;
}

// A value has size 0 only if it is made of identities.
std::ptrdiff_t Sizes::least(SortId sort) const {
  const auto may_be = [&](SortId upper) {
    return std::ranges::any_of(identities_, [&](Id unit) {
      return overlap(terms_.sorts(), terms_[unit].sort, upper) &&
             (!values_.is_rigid(unit) || terms_.sorts().leq(terms_[unit].sort, upper));
    });
  };
  const auto may_vanish = [&](const Rank* rank) {
    return rank->arguments.size() == 2 && terms_.identity(terms_.signature().symbol_of(rank->op)) != Id::None &&
           std::ranges::all_of(rank->arguments, may_be);
  };
  return may_be(sort) || std::ranges::any_of(values_.constructors(sort), may_vanish) ? 0 : 1;
}

bool Sizes::add(Id pattern, Sum& sum) const {
  budget::poll();
  const Node& node = terms_[pattern];
  if (values_.vocabulary().is_builtin(node.sort)) {
    sum.constant += least(node.sort);
    return true;
  }
  if (!values_.is_built(pattern)) {
    sum.terms.push_back(pattern);
    return true;
  }
  // Erasing an identity that has a size would make the value smaller than it looks.
  if (const Id unit = terms_.identity(node.symbol); unit != Id::None && !terms_[unit].args.empty()) return false;
  sum.constant += weight(pattern);
  return std::ranges::all_of(node.args, [&](Id arg) { return add(arg, sum); });
}

bool Sizes::subtract(Id term, Sum& sum) const {
  budget::poll();
  const Node& node = terms_[term];
  if (values_.vocabulary().is_builtin(values_.sort_of(term))) {
    --sum.constant;
    return true;
  }
  if (const auto known = std::ranges::find(sum.terms, term); known != sum.terms.end()) {
    sum.terms.erase(known);
    return true;
  }
  if (values_.is_built(term)) {
    sum.constant -= weight(term);
    return !contains(growing_, node.symbol) &&
           std::ranges::all_of(node.args, [&](Id arg) { return subtract(arg, sum); });
  }
  for (const auto& [symbol, position] : bounded_) {
    if (Sum rest = sum; terms_.has_head(term, symbol) && subtract(node.args[position], rest)) {
      sum = std::move(rest);
      return true;
    }
  }
  return false;
}

Size Sizes::compare(std::span<const Id> terms, std::span<const Id> patterns) const {
  if (terms.size() == 1 && terms_[terms[0]].shape == Shape::If) {
    const Ids& parts = terms_[terms[0]].args;
    return std::min(compare(std::array{parts[1]}, patterns), compare(std::array{parts[2]}, patterns));
  }
  Sum sum;
  if (!std::ranges::all_of(patterns, [&](Id pattern) { return add(pattern, sum); }) ||
      !std::ranges::all_of(terms, [&](Id term) { return subtract(term, sum); })) {
    return Size::Unrelated;
  }
  for (const Id rest : sum.terms) sum.constant += least(terms_[rest].sort);
  return sum.constant > 0 ? Size::Smaller : sum.constant == 0 ? Size::NotLarger : Size::Unrelated;
}

}  // namespace doppio::logic

#include "prove/inference/balances.h"

#include <numeric>

namespace doppio::solve::infer {
namespace {

// Larger numbers are cut off, so that nothing overflows. An equation that this makes wrong is not proved.
constexpr std::size_t kMostDigits = 6;
constexpr std::int64_t kLargestFactor = 1'000'000;
constexpr std::int64_t kLargestFactorShown = 4;

}  // namespace

Balances::Balances(Normaliser& concrete, const Language& language)
    : normaliser_(concrete), terms_(concrete.terms()), language_(language) {
  const Values& values = concrete.values();
  if (!terms_.signature().builtin_operator(Builtin::Add)) return;
  const Id one = terms_.integer(1);
  for (const Id component : language.components()) {
    for (const Id item : language.items(component)) {
      quantities_.push_back({component, item, one});
      for (const Id field : terms_.leaves(item, Shape::Variable)) {
        const SortId sort = terms_[field].sort;
        if (values.is_integer(sort)) quantities_.push_back({component, item, field});
        if (!values.is_closed(sort) || values.vocabulary().is_builtin(sort)) continue;
        for (const Id label : values.cases(sort)) {
          if (terms_[label].is_ground() && label != values.cases(sort)[0])
            quantities_.push_back(
                {component, item, terms_.make(Shape::If, {terms_.same(field, label), one, terms_.integer(0)})});
        }
      }
    }
    if (values.is_integer(terms_[component].sort)) quantities_.push_back({Id::None, Id::None, component});
  }
  quantities_.push_back({Id::None, Id::None, one});
  forget();
}

void Balances::forget() {
  basis_.assign(quantities_.size(), Factors(quantities_.size()));
  for (std::size_t i = 0; i < basis_.size(); ++i) basis_[i][i] = 1;
}

std::int64_t Balances::measure(const Balance::Term& term, const Replacements& state) {
  const auto number = [&](const Replacements& binding) -> std::int64_t {
    const Node& value = terms_[normaliser_.evaluate(terms_.replace(term.quantity, binding))];
    return value.shape == Shape::Literal ? std::stoll(value.leaf.value().substr(0, kMostDigits)) : 0;
  };
  if (term.multiset == Id::None) return number(state);
  std::int64_t sum = 0;
  for (const Id member : terms_.elements(language_.join(term.multiset), replacement_for(state, term.multiset))) {
    if (Replacements binding; bind_item(terms_, term.item, member, binding)) sum += number(binding);
  }
  return sum;
}

std::vector<std::int64_t> Balances::residues(const Replacements& state) {
  std::vector<std::int64_t> point;
  std::vector<std::int64_t> found;
  for (std::size_t i = 0; i < quantities_.size() && !basis_.empty(); ++i)
    point.push_back(measure(quantities_[i], state));
  for (const Factors& factors : basis_)
    found.push_back(std::inner_product(point.begin(), point.end(), factors.begin(), std::int64_t{0}));
  return found;
}

void Balances::allow(const Replacements& state) {
  const std::vector<std::int64_t> residue = residues(state);
  const auto broken = std::find_if(residue.rbegin(), residue.rend(), [](std::int64_t value) { return value != 0; });
  if (broken == residue.rend()) return;
  const auto pivot = static_cast<std::size_t>(residue.rend() - broken - 1);
  std::vector<Factors> kept;
  for (std::size_t i = 0; i < basis_.size(); ++i) {
    if (i == pivot || std::max(std::abs(residue[i]), std::abs(residue[pivot])) > kLargestFactor) continue;
    Factors factors = basis_[i];
    std::int64_t divisor = 0;
    for (std::size_t j = 0; j < factors.size(); ++j) {
      factors[j] = factors[j] * residue[pivot] - basis_[pivot][j] * residue[i];
      divisor = std::gcd(divisor, factors[j]);
    }
    for (std::int64_t& factor : factors) factor /= std::max<std::int64_t>(divisor, 1);
    if (std::ranges::all_of(factors, [](std::int64_t factor) { return std::abs(factor) <= kLargestFactor; }))
      kept.push_back(std::move(factors));
  }
  basis_ = std::move(kept);
}

std::optional<Balance> Balances::against(const Replacements& state) {
  const std::vector<std::int64_t> residue = residues(state);
  std::optional<Balance> best;
  for (std::size_t i = 0; i < basis_.size(); ++i) {
    Balance balance;
    for (std::size_t j = 0; j < quantities_.size(); ++j) {
      if (basis_[i][j] != 0) balance.terms.emplace_back(quantities_[j]).factor = basis_[i][j];
    }
    // That some kind of member never occurs is said better by a clause.
    const auto is_small = [](const Balance::Term& term) { return std::abs(term.factor) <= kLargestFactorShown; };
    if (residue[i] != 0 && balance.terms.size() > 1 && std::ranges::all_of(balance.terms, is_small) &&
        (!best || balance.terms.size() < best->terms.size()))
      best = std::move(balance);
  }
  return best;
}

bool Balances::holds(const Balance& balance, const Replacements& state) {
  std::int64_t sum = 0;
  for (const Balance::Term& term : balance.terms) sum += term.factor * measure(term, state);
  return sum == 0;
}

}  // namespace doppio::solve::infer

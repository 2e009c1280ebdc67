// How the normaliser decides that two normal terms are the same, or differ.
#include "prove/solver/normaliser.h"
#include "support/budget.h"

namespace doppio::symbolic {

// Whether its head is a constructor that nothing but its attributes can identify with another.
bool Normaliser::is_free(Id term) {
  const Node& node = terms()[term];
  if (node.shape != Shape::Application) return is_rigid(term);
  if (is_concrete()) return specification_.is_constructor(node.symbol) ? obstacle(term) == Id::None : is_rigid(term);
  return specification_.is_constructor(node.symbol) && specification_.is_tight(node.sort) && obstacle(term) == Id::None;
}

bool Normaliser::is_below_constructors(Id part, Id whole) {
  budget::poll();
  const Node& node = terms()[whole];
  if (node.args.empty() || !is_free(whole) || !is_rigid(whole)) return false;
  return std::ranges::any_of(node.args, [&](Id arg) { return arg == part || is_below_constructors(part, arg); });
}

Normaliser::Attempt Normaliser::compare(Id equality) {
  const Id a = terms()[equality].args[0];
  const Id b = terms()[equality].args[1];
  if (a == b) return {Id::True};
  if (is_concrete() && is_value(a) && is_value(b)) return {Id::False};
  // The user's equations come first only so that an exported score needs no others.
  const Id by_constructors = compare_constructors(a, b);
  if (by_constructors != Id::None && !free_steps) return {by_constructors};
  for (const Equation& equation : specification_.equalities(terms().sorts().kind(terms()[a].sort))) {
    if (equation.is_assumption) continue;
    const Node& pattern = terms()[equation.lhs];
    if (!pattern.has_variables && equation.lhs != equality) continue;
    const Attempt attempt = try_equation(equality, equation, [&](bool) {
      const auto is_settled = [&](Id side) { return !is_built(side) || obstacle(side) == Id::None; };
      return is_settled(a) && is_settled(b);
    });
    if (attempt.result != Id::None) return attempt;
  }
  if (by_constructors != Id::None) {
    if (replacement_for(*free_steps, equality) == Id::None) free_steps->push_back({equality, by_constructors});
    return {by_constructors};
  }
  return {};
}

Id Normaliser::compare_constructors(Id a, Id b) {
  TermPool& pool = terms();
  for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (!is_free(one)) continue;
    if ((!may_have_sort(one, pool[other].sort) && !is_built(other)) || is_below_constructors(other, one))
      return Id::False;
    if (pool[one].shape == Shape::Application && pool.head(one).attributes.assoc) {
      return compare_collections(pool[one].symbol, one, other);
    }
  }
  if (!is_free(a) || !is_free(b) || !is_rigid(a) || !is_rigid(b)) return Id::None;
  const Node& left = pool[a];
  const Node& right = pool[b];
  if (left.shape != Shape::Application || !pool.has_head(b, left.symbol)) return Id::False;
  const auto pairwise = [&](const Ids& others) {
    Ids parts;
    for (std::size_t i = 0; i < others.size(); ++i) parts.push_back(pool.same(left.args[i], others[i]));
    return pool.make(Shape::And, std::move(parts));
  };
  if (!pool.head(a).is_comm()) return pairwise(right.args);
  return pool.make(Shape::Or, {pairwise(right.args), pairwise({right.args[1], right.args[0]})});
}

Id Normaliser::compare_collections(SymbolId join, Id a, Id b) {
  TermPool& pool = terms();
  const Symbol& symbol = pool.signature().symbol(join);
  if (symbol.attributes.idem || !specification_.equations(join).empty()) return Id::None;
  std::array sides{pool.elements(join, a), pool.elements(join, b)};
  const auto is_single = [&](Id element) { return !is_open(join, element); };
  for (std::size_t side = 0; side < 2; ++side) {
    if (std::ranges::all_of(sides[side], is_single) &&
        std::ranges::count_if(sides[1 - side], is_single) > std::ssize(sides[side])) {
      return Id::False;
    }
  }
  const auto rest_is_same = [&] {
    if (pool.identity(join) == Id::None && (sides[0].empty() || sides[1].empty()))
      return TermPool::truth(sides[0].empty() && sides[1].empty());
    return pool.same(pool.apply(join, sides[0]), pool.apply(join, sides[1]));
  };
  const auto without = [&](std::size_t left, std::size_t right) {
    const Id first = pool.same(sides[0][left], sides[1][right]);
    const ScopedValue kept(sides, sides);
    sides[0].erase(sides[0].begin() + static_cast<std::ptrdiff_t>(left));
    sides[1].erase(sides[1].begin() + static_cast<std::ptrdiff_t>(right));
    return pool.make(Shape::And, {first, rest_is_same()});
  };
  if (sides[1].empty()) {
    Ids all_empty;
    for (const Id element : sides[0]) all_empty.push_back(pool.same(element, b));
    return pool.make(Shape::And, std::move(all_empty));
  }
  if (!symbol.is_comm()) {
    for (const auto& [left, right] :
         {std::pair<std::size_t, std::size_t>(0, 0), {sides[0].size() - 1, sides[1].size() - 1}}) {
      if (sides[0][left] == sides[1][right] || (is_single(sides[0][left]) && is_single(sides[1][right])))
        return without(left, right);
    }
    return Id::None;
  }
  for (std::size_t left = 0; left < sides[0].size(); ++left) {
    const auto twin = std::ranges::find(sides[1], sides[0][left]);
    if (twin != sides[1].end()) return without(left, static_cast<std::size_t>(twin - sides[1].begin()));
  }
  constexpr std::size_t kMostChoices = 5;
  const auto single = std::ranges::find_if(sides[0], is_single);
  if (single == sides[0].end() || !std::ranges::all_of(sides[1], is_single) || sides[1].size() > kMostChoices)
    return Id::None;
  const auto left = static_cast<std::size_t>(single - sides[0].begin());
  Ids choices;
  for (std::size_t right = 0; right < sides[1].size(); ++right) choices.push_back(without(left, right));
  return pool.make(Shape::Or, std::move(choices));
}

}  // namespace doppio::symbolic

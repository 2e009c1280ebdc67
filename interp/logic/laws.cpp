#include "logic/laws.h"

#include <cassert>

#include "logic/equality.h"
#include "logic/small_numbers.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::logic {
namespace {

// Small enough that sums and products do not overflow.
std::optional<std::int64_t> small_integer(const Node& node) {
  if (node.shape != Shape::Literal || node.leaf.literal_kind() != LiteralKind::Integer) return std::nullopt;
  return node.leaf.value().size() <= 9 ? std::optional(std::stoll(node.leaf.value())) : std::nullopt;
}

Id compute(const Values& values, const Calculator& calculator, SymbolId symbol, const Ids& literals) {
  TermPool& terms = values.terms();
  const Vocabulary& vocabulary = values.vocabulary();
  const Symbol& head = terms.signature().symbol(symbol);
  const auto rank = std::ranges::find_if(head.ranks, [&](const Rank& candidate) {
    return vocabulary.is_from_prelude(candidate) &&
           std::ranges::equal(literals, candidate.arguments,
                              [&](Id literal, SortId sort) { return terms.sorts().leq(terms[literal].sort, sort); });
  });
  if (rank == head.ranks.end()) return Id::None;
  if (literals.size() == 2 && small_integer(terms[literals[0]]) && small_integer(terms[literals[1]])) {
    if (const std::optional<std::int64_t> small =
            on_small_numbers(head.builtin(), *small_integer(terms[literals[0]]), *small_integer(terms[literals[1]])))
      return is_comparison(head.builtin()) ? TermPool::truth(*small != 0) : terms.integer(*small);
  }
  Exprs args;
  for (const Id literal : literals) args.push_back(terms[literal].leaf);
  const Expr result = calculator(vocabulary.owner(rank->op), Expr::application(rank->op, std::move(args)));
  static_cast<void>(vocabulary.module().theory());  // That module may share its theory with this one.
  const bool is_truth = has_builtin_head(result, Builtin::True) || has_builtin_head(result, Builtin::False);
  return result.is_literal() || is_truth ? terms.intern(result, Shape::Unknown) : Id::None;
}

class Decomposer {
 public:
  Decomposer(const Equations& equations, Freeness freeness)
      : equations_(equations), values_(equations.values()), terms_(values_.terms()), freeness_(freeness) {}

  Decomposition decompose(Id a, Id b) {
    Decomposition found{compare(a, b)};
    Ids normal;
    for (const Id side : {a, b}) {
      if (found.result != Id::None && values_.is_reducible(side))
        normal.push_back(terms_.negate(equations_.may_reduce(side)));
    }
    found.guard = terms_.all(std::move(normal));
    return found.guard == Id::False ? Decomposition() : found;
  }

 private:
  // Whether nothing but its attributes, and an equation at its top, can identify its head with another.
  bool is_free(Id term) {
    if (!values_.is_built(term)) return values_.is_rigid(term);
    return freeness_ == Freeness::OfAllSorts || values_.vocabulary().is_tight(terms_.head(term).top().result);
  }

  bool is_strictly_inside(Id part, Id whole) {
    budget::poll();
    if (!is_free(whole) || !values_.is_rigid(whole)) return false;
    return std::ranges::any_of(terms_[whole].args,
                               [&](Id arg) { return arg == part || is_strictly_inside(part, arg); });
  }

  // A value of two sorts has one below both, unless loose models lay the two over each other.
  bool are_of_different_sorts(Id a, Id b) {
    const SortId one = values_.sort_of(a);
    const SortId other = values_.sort_of(b);
    return !overlap(terms_.sorts(), one, other) &&
           (freeness_ == Freeness::OfAllSorts || values_.vocabulary().is_tight(one) ||
            values_.vocabulary().is_tight(other));
  }

  Id compare(Id a, Id b) {
    if (!values_.is_built(a) && !values_.is_built(b) && are_of_different_sorts(a, b)) return Id::False;
    for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)}) {
      if (!is_free(one)) continue;
      const bool is_unlike = !values_.is_built(other) && !values_.may_have_sort(one, values_.sort_of(other));
      if (is_unlike || is_strictly_inside(other, one)) return Id::False;
      if (values_.is_built(one) && terms_.is_assoc(terms_[one].symbol))
        return compare_collections(terms_[one].symbol, one, other);
    }
    if (!is_free(a) || !is_free(b) || !values_.is_rigid_if_normal(a) || !values_.is_rigid_if_normal(b)) return Id::None;
    const Node& left = terms_[a];
    const Node& right = terms_[b];
    if (left.shape != Shape::Application || !terms_.has_head(b, left.symbol)) {
      // An application belongs to a lower declaration as soon as the values of its arguments fit that.
      const auto is_lower = [&](Id upper, Id lower) {
        return values_.is_built(upper) && values_.is_built(lower) && terms_.head(upper).lower == terms_[lower].symbol;
      };
      return is_lower(a, b) || is_lower(b, a) || may_be_builtin(a) || may_be_builtin(b) ? Id::None : Id::False;
    }
    if (terms_.head(a).lower) return Id::None;
    const auto pairwise = [&](const Ids& others) {
      Ids parts;
      for (std::size_t i = 0; i < others.size(); ++i) parts.push_back(terms_.same(left.args[i], others[i]));
      return terms_.make(Shape::And, std::move(parts));
    };
    if (!terms_.is_comm(left.symbol)) return pairwise(right.args);
    return terms_.make(Shape::Or, {pairwise(right.args), pairwise({right.args[1], right.args[0]})});
  }

  bool may_be_builtin(Id term) {
    return values_.is_built(term) && terms_.head(term).lower &&
           !values_.vocabulary().is_constructor(*terms_.head(term).lower);
  }

  Id compare_collections(SymbolId join, Id a, Id b) {
    if (terms_.head(a).lower) return Id::None;
    std::array sides{terms_.elements(join, a), terms_.elements(join, b)};
    const auto is_single = [&](Id element) { return !values_.is_splice(join, element); };
    // What is left of a collection with equations need not be normal, unless it is known element by element.
    if (values_.vocabulary().is_reducible(join) &&
        !(std::ranges::all_of(sides[0], is_single) && std::ranges::all_of(sides[1], is_single)))
      return Id::None;
    for (std::size_t side = 0; side < 2; ++side) {
      if (std::ranges::all_of(sides[side], is_single) &&
          std::ranges::count_if(sides[1 - side], is_single) > std::ssize(sides[side]))
        return Id::False;
    }
    const auto without = [&](std::size_t left, std::size_t right) {
      std::array rest = sides;
      rest[0].erase(rest[0].begin() + static_cast<std::ptrdiff_t>(left));
      rest[1].erase(rest[1].begin() + static_cast<std::ptrdiff_t>(right));
      const bool is_over = terms_.identity(join) == Id::None && (rest[0].empty() || rest[1].empty());
      return terms_.make(Shape::And, {terms_.same(sides[0][left], sides[1][right]),
                                      is_over ? TermPool::truth(rest[0].empty() && rest[1].empty())
                                              : terms_.same(terms_.apply(join, rest[0]), terms_.apply(join, rest[1]))});
    };
    if (sides[1].empty()) {
      Ids all_empty;
      for (const Id element : sides[0]) all_empty.push_back(terms_.same(element, b));
      return terms_.make(Shape::And, std::move(all_empty));
    }
    if (!terms_.is_comm(join)) {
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
    Ids choices;
    for (std::size_t right = 0; right < sides[1].size(); ++right)
      choices.push_back(without(static_cast<std::size_t>(single - sides[0].begin()), right));
    return terms_.make(Shape::Or, std::move(choices));
  }

  const Equations& equations_;
  const Values& values_;
  TermPool& terms_;
  Freeness freeness_;
};

}  // namespace

Id evaluate_builtin(const Values& values, const Calculator& calculator, Id term) {
  TermPool& terms = values.terms();
  const Node& node = terms[term];
  switch (terms.builtin(term)) {
    case Builtin::None:
    case Builtin::Equals:
    case Builtin::Search: return Id::None;
    case Builtin::BehaviourallyEqual:
    case Builtin::Congruent: return node.args[0] == node.args[1] ? Id::True : Id::None;
    case Builtin::HasSort: {
      if (terms[node.args[1]].shape != Shape::Literal) return Id::None;
      const SortId sort = terms.sorts().id(terms[node.args[1]].leaf.sort());
      if (!values.may_have_sort(node.args[0], sort)) return Id::False;
      const Id member = values.membership(node.args[0], sort);
      return member == Id::True || values.is_integer(values.sort_of(node.args[0])) ? member : Id::None;
    }
    default: break;
  }
  Ids literals;
  Ids rest;
  for (const Id arg : node.args) (terms[arg].shape == Shape::Literal ? literals : rest).push_back(arg);
  const bool is_sum = terms.is_assoc(node.symbol) && terms.is_comm(node.symbol);
  if (is_sum ? literals.size() < 2 : !rest.empty()) return Id::None;
  // Those beyond the first two stay where they are.
  while (terms.is_assoc(node.symbol) && literals.size() > 2) {
    rest.insert(rest.begin(), literals.back());
    literals.pop_back();
  }
  const Id result = compute(values, calculator, node.symbol, literals);
  if (result == Id::None || rest.empty()) return result;
  rest.insert(rest.begin(), result);
  return terms.apply(node.symbol, std::move(rest));
}

Decomposition decompose(const Equations& equations, Freeness freeness, Id equality) {
  const Node& node = equations.values().terms()[equality];
  assert(node.shape == Shape::Same);
  if (node.args[0] == node.args[1]) return {Id::True};
  return Decomposer(equations, freeness).decompose(node.args[0], node.args[1]);
}

}  // namespace doppio::logic

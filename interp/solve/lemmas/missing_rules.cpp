#include "solve/lemmas/missing_rules.h"

#include <fmt/format.h>

namespace doppio::solve {
namespace {

constexpr std::size_t kOperatorsInLeftSide = 4;
constexpr std::size_t kVariablesInRule = 4;
constexpr std::size_t kWidestOperator = 3;
constexpr std::size_t kGrowthOfRule = 2;  // As in a distributive law.

// The least sort of a term is often more special than a lemma should be, as `NzNat` is.
SortId general_sort(const Values& values, Id term) {
  const TermPool& terms = values.terms();
  const SortOrder& sorts = values.sorts();
  const SortId own = values.sort_of(term);
  if (terms[term].shape == Shape::Unknown || terms[term].shape == Shape::Variable) return own;
  for (const SortRole role : {SortRole::Nat, SortRole::Int}) {
    if (sorts.has_role(role) && sorts.leq(own, sorts.with_role(role))) return sorts.with_role(role);
  }
  SortId widest = own;
  for (const Sort* upper : values.is_closed(own) ? sorts.declared() : std::span<const Sort* const>()) {
    const SortId id = sorts.id(upper);
    if (sorts.leq(widest, id) && values.is_closed(id) && (values.is_recursive(own) || values.is_built(term)))
      widest = id;
  }
  return widest;
}

}  // namespace

Id variable_for(const Values& values, Id term) {
  return values.terms().leaf(Shape::Variable, fmt::format("for#{}", index_of(term)), general_sort(values, term));
}

MissingRules::MissingRules(Prover& prover, Tester& tester, PathOrder& order, Id claim)
    : values_(prover.values()), terms_(prover.terms()), tester_(tester), order_(order) {
  const Signature& signature = terms_.signature();
  const auto parameter = [&](std::size_t place, SortId sort) {
    return terms_.leaf(Shape::Variable, fmt::format("place#{}", place), sort);
  };
  std::vector<SortId> compared;
  for (const SymbolId symbol : prover.reading().equations().reach(std::array{claim})) {
    const Symbol& head = signature.symbol(symbol);
    const Rank& rank = head.top();
    const bool is_sum_or_product = head.builtin() == Builtin::Add || head.builtin() == Builtin::Multiply;
    if ((head.builtin() != Builtin::None && !is_sum_or_product) || head.arity() > kWidestOperator) continue;
    Ids parameters;
    for (const SortId sort : rank.arguments) parameters.push_back(parameter(parameters.size(), sort));
    // A predicate on two values of one sort may be a hand-written equality.
    if (terms_.is_boolean(models_.emplace_back(terms_.apply(symbol, parameters))) && parameters.size() == 2 &&
        rank.arguments[0] == rank.arguments[1])
      add_unique(compared, rank.arguments[0]);
    for (const int number : {0, 1}) {
      if (is_sum_or_product) add_unique(models_, terms_.integer(number));
    }
  }
  // The bank may fill up before it has come to the last operators.
  std::ranges::stable_sort(models_, {}, [&](Id model) { return order.precedence(model); });
  const Ids truths{parameter(0, terms_[Id::True].sort), parameter(1, terms_[Id::True].sort)};
  std::vector<Id> logical{Id::True, Id::False, terms_.negate(truths[0]), terms_.any(truths), terms_.all(truths)};
  for (const SortId sort : compared) logical.push_back(terms_.same(parameter(0, sort), parameter(1, sort)));
  models_.insert(models_.begin(), logical.begin(), logical.end());
}

// The ways to keep the top of `term`, with at most that many operators, and to put variables for the rest.
std::vector<MissingRules::Top> MissingRules::tops(Id term, std::size_t operators) {
  const Node& node = terms_[term];
  if (operators == 0 || (node.shape != Shape::Application && node.shape != Shape::Literal)) return {};
  std::vector<Ids> groupings{node.args};
  if (node.args.size() > 2 && terms_.is_assoc(node.symbol)) {
    groupings = {{node.args[0], terms_.apply(node.symbol, Ids(node.args.begin() + 1, node.args.end()))},
                 {terms_.apply(node.symbol, Ids(node.args.begin(), node.args.end() - 1)), node.args.back()}};
  }
  std::vector<Top> found;
  Ids chosen;
  const auto choose = [&](const auto& self, const Ids& args, std::size_t used) -> void {
    if (chosen.size() == args.size()) return found.push_back({terms_.with_args(term, chosen), used});
    std::vector<Top> ways = tops(args[chosen.size()], operators - used);
    ways.push_back({variable_for(values_, args[chosen.size()]), 0});
    for (const Top& way : ways) {
      chosen.push_back(way.pattern);
      self(self, args, used + way.operators);
      chosen.pop_back();
    }
  };
  for (const Ids& args : groupings) choose(choose, args, 1);
  return found;
}

Id MissingRules::linear(Id pattern, std::size_t& count) {
  const Node& node = terms_[pattern];
  if (node.shape == Shape::Variable) return terms_.leaf(Shape::Variable, fmt::format("place#{}", count++), node.sort);
  Ids args = node.args;
  for (Id& arg : args) arg = linear(arg, count);
  return terms_.with_args(pattern, std::move(args));
}

// None if no equal term would simplify the call.
Id MissingRules::rule_for(Id pattern, Id call, std::size_t size) {
  const std::vector<Id> in_order = terms_.leaves(pattern, Shape::Variable);
  if (in_order.empty() || in_order.size() > kVariablesInRule) return Id::None;
  size = std::min(size, terms_[pattern].size + kGrowthOfRule);
  if (!equals_.contains({pattern, size})) {
    std::vector<Id> variables = in_order;
    std::ranges::sort(variables);
    TermBank& bank = banks_.try_emplace(variables, terms_, tester_, models_, variables).first->second;
    equals_[{pattern, size}] = bank.equals_of(pattern, size);
  }
  Replacements values;
  Matcher matcher(values_, Matcher::Reach::Written);
  const std::vector<Id>& equals = equals_[{pattern, size}];
  if (equals.empty() || !matcher.match(pattern, call, [&] { return values = matcher.bindings(), true; }))
    return Id::None;
  // A rule that always simplifies is best. Among those, one that keeps the variables in order is easiest to prove.
  std::vector<std::tuple<bool, std::size_t, bool, Id>> ranked;
  for (const Id other : equals) {
    const bool is_oriented = order_.is_greater(pattern, other);
    if (is_oriented ||
        (terms_[other].size <= terms_[pattern].size && order_.is_greater(call, terms_.replace(other, values))))
      ranked.emplace_back(!is_oriented, terms_[other].size, terms_.leaves(other, Shape::Variable) != in_order, other);
  }
  std::ranges::sort(ranked);
  for (const auto& each : ranked) {
    const Id equation = terms_.same(pattern, std::get<Id>(each));
    if (tester_.passes_rows(equation)) return equation;
  }
  return Id::None;
}

const std::vector<Id>& MissingRules::of(Id call, std::size_t size) {
  if (const auto known = rules_.find({call, size}); known != rules_.end()) return known->second;
  std::vector<Top> all = tops(call, kOperatorsInLeftSide);
  std::ranges::stable_sort(all, {}, &Top::operators);
  std::vector<Id> found;
  std::vector<Id> rewritten;  // An instance of one of these needs no rule of its own.
  for (const Top& top : all) {
    std::size_t count = 0;
    for (const Id variant : {linear(top.pattern, count), top.pattern}) {
      const Id pattern = tester_.standardised(variant);
      const auto covers_it = [&](Id general) {
        return Matcher(values_, Matcher::Reach::Written).match(general, pattern, [] { return true; });
      };
      const Id rule = std::ranges::any_of(rewritten, covers_it) ? Id::None : rule_for(pattern, call, size);
      if (rule == Id::None) continue;
      add_unique(found, rule);
      const Ids& sides = terms_[rule].args;
      if (sides.size() != 2 || order_.is_greater(sides[0], sides[1]) || order_.is_greater(sides[1], sides[0]))
        rewritten.push_back(pattern);
    }
  }
  return rules_[{call, size}] = std::move(found);
}

}  // namespace doppio::solve

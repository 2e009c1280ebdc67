#include "solve/lemmas/path_order.h"

namespace doppio::solve {
namespace {

// Whether a recursive call of it is given something that its own arguments do not contain.
bool accumulates(const Reading& reading, SymbolId symbol) {
  const TermPool& terms = reading.terms();
  const Recursion* recursion = reading.recursions().of(symbol);
  return recursion && std::ranges::any_of(recursion->calls, [&](const RecursiveCall& site) {
           const Ids& args = terms[site.call].args;
           return args.size() > 1 && std::ranges::any_of(args, [&](Id arg) {
                    return terms[arg].has_variables && !terms.occurs(arg, site.equation->lhs);
                  });
         });
}

}  // namespace

bool is_defined_call(const Values& values, Id term) {
  const TermPool& terms = values.terms();
  return terms[term].shape == Shape::Application && !values.is_built(term) && terms.builtin(term) == Builtin::None;
}

// Of two that are not defined by each other, the one that combines values of its own kind is lower, as a sum is.
PathOrder::Precedence PathOrder::precedence_of_defined(Id call) {
  const SymbolId symbol = terms_[call].symbol;
  if (const auto known = precedences_.find(symbol); known != precedences_.end()) return known->second;
  const Rank& rank = terms_.head(call).top();
  std::vector<Id> bodies;
  for (const Equation* equation : reading_.equations().definitions(symbol))
    bodies.insert(bodies.end(), {equation->condition, equation->rhs});
  std::vector<SymbolId> callees = reading_.equations().reach(bodies);
  add_unique(callees, symbol);
  std::erase_if(callees, [&](SymbolId callee) { return reading_.vocabulary().role(callee) != OpRole::Defined; });
  const bool has_accumulator =
      std::ranges::any_of(callees, [&](SymbolId callee) { return accumulates(reading_, callee); });
  const std::ptrdiff_t alike =
      std::ranges::count_if(rank.arguments, [&](SortId sort) { return terms_.sorts().same_kind(sort, rank.result); });
  return precedences_[symbol] = {4, has_accumulator, callees.size(), -alike, index_of(symbol)};
}

PathOrder::Precedence PathOrder::precedence(Id term) {
  const Node& node = terms_[term];
  if (node.leaf) return {0, node.shape != Shape::Truth, 0, 0, index_of(term)};
  if (node.shape != Shape::Application) return {1, false, 0, 0, index_of(node.shape)};
  if (is_defined_call(reading_.values(), term)) return precedence_of_defined(term);
  return {reading_.values().is_built(term) ? 2 : 3, false, index_of(terms_.builtin(term)), terms_.head(term).arity(),
          index_of(node.symbol)};
}

bool PathOrder::has_greater_arguments(Id a, Id b) {
  Ids left = terms_[a].args;
  const Ids& right = terms_[b].args;
  if (terms_[a].shape == Shape::Application && !terms_.is_comm(terms_[a].symbol) && left.size() == right.size()) {
    const auto [first, second] = std::ranges::mismatch(left, right);
    return is_greater(*first, *second);
  }
  Ids rest;
  for (const Id arg : right) {
    const auto twin = std::ranges::find(left, arg);
    if (twin == left.end()) rest.push_back(arg);
    if (twin != left.end()) left.erase(twin);
  }
  return !left.empty() && std::ranges::all_of(rest, [&](Id small) {
    return std::ranges::any_of(left, [&](Id large) { return is_greater(large, small); });
  });
}

bool PathOrder::compare(Id a, Id b) {
  if (std::ranges::any_of(terms_[a].args, [&](Id arg) { return is_greater(arg, b); })) return true;
  const Precedence left = precedence(a);
  const Precedence right = precedence(b);
  return left >= right && (left > right || has_greater_arguments(a, b)) &&
         std::ranges::all_of(terms_[b].args, [&](Id arg) { return is_greater(a, arg); });
}

bool PathOrder::is_greater(Id a, Id b) {
  if (terms_.occurs(a, b)) return false;
  if (terms_.occurs(b, a)) return true;
  if (terms_[a].shape == Shape::Variable || terms_[b].shape == Shape::Variable) return false;
  if (const auto known = known_.find({a, b}); known != known_.end()) return known->second;
  ++terms_.work.spent;
  const bool result = compare(a, b);
  return known_[{a, b}] = result;
}

}  // namespace doppio::solve

#include "inspect/abstraction.h"

#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::inspect {

Abstraction::Abstraction(const Signature& signature, const Expr& term) {
  std::tie(skeleton_, function_) = abstract(signature, term);
}

std::string Abstraction::name_of(std::size_t atom) { return "`P-" + std::to_string(atom + 1); }

// A normal form has no other connectives than `and` and `xor`.
std::pair<Expr, BddNode> Abstraction::abstract(const Signature& signature, const Expr& term) {
  budget::poll();
  if (has_builtin_head(term, Builtin::True)) return {term, BddNode::True};
  if (has_builtin_head(term, Builtin::False)) return {term, BddNode::False};
  const bool is_and = has_builtin_head(term, Builtin::And);
  if (is_and || has_builtin_head(term, Builtin::Xor)) {
    const auto [left, one] = abstract(signature, term.arg(0));
    const auto [right, other] = abstract(signature, term.arg(1));
    return {term.with_args({left, right}), is_and ? bdd_.conjoin(one, other) : bdd_.exclusive(one, other)};
  }
  const auto [entry, is_new] = numbers_.try_emplace(term, 0);
  if (is_new) {
    const auto same = std::ranges::find_if(atoms_, [&](const Expr& atom) { return equivalent(signature, atom, term); });
    entry->second = static_cast<std::size_t>(same - atoms_.begin());
    if (same == atoms_.end()) atoms_.push_back(term);
  }
  const SortOrder& sorts = signature.sorts();
  return {Expr::variable(Name(name_of(entry->second)), sorts.sort(sorts.with_role(SortRole::Bool))),
          bdd_.variable(static_cast<std::uint32_t>(entry->second))};
}

std::size_t Abstraction::fewest_choices(BddNode node) {
  if (Bdd::is_constant(node)) return node == BddNode::True ? 0 : atoms_.size() + 1;
  if (const auto known = fewest_.find(node); known != fewest_.end()) return known->second;
  budget::poll();
  const std::size_t low = fewest_choices(bdd_.low(node));
  const std::size_t high = fewest_choices(bdd_.high(node));
  // Either this atom is chosen, or one assignment serves both of its values.
  return fewest_[node] = std::min(std::min(low, high) + 1, std::max(low, high));
}

void Abstraction::extend(BddNode rest, Assignment& partial, std::size_t size, FunctionRef<bool()> wants_more,
                         std::vector<Assignment>& found) {
  budget::poll();
  if (partial.size() + fewest_choices(rest) > size) return;
  if (partial.size() == size) {
    if (rest == BddNode::True) found.push_back(partial);
    return;
  }
  const std::size_t end = atoms_.size() + partial.size() + 1 - size;
  for (std::size_t atom = partial.empty() ? 0 : partial.back().atom + 1; atom < end; ++atom) {
    for (const bool value : {true, false}) {
      if (!wants_more()) return;
      partial.push_back({atom, value});
      extend(bdd_.restrict(rest, static_cast<std::uint32_t>(atom), value), partial, size, wants_more, found);
      partial.pop_back();
    }
  }
}

std::vector<Abstraction::Assignment> Abstraction::solutions(std::size_t size, std::size_t most) {
  std::vector<Assignment> found;
  Assignment partial;
  if (size <= atoms_.size())
    extend(
        function_, partial, size, [&] { return found.size() < most; }, found);
  return found;
}

std::vector<Abstraction::Assignment> Abstraction::failures(std::size_t most) {
  std::vector<Assignment> found;
  Assignment partial;
  const auto walk = [&](const auto& self, BddNode rest, std::uint32_t atom) -> void {
    budget::poll();
    if (found.size() == most || rest == BddNode::True) return;
    if (rest == BddNode::False) return found.push_back(partial);
    if (bdd_.restrict(rest, atom, true) == rest) return self(self, rest, atom + 1);
    for (const bool value : {true, false}) {
      partial.push_back({atom, value});
      self(self, bdd_.restrict(rest, atom, value), atom + 1);
      partial.pop_back();
    }
  };
  walk(walk, function_, 0);
  return found;
}

std::vector<std::pair<std::size_t, std::size_t>> Abstraction::sufficient_pairs(Relation relation) {
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  const BddNode failures = bdd_.negate(function_);
  for (std::uint32_t first = 0; first < atoms_.size(); ++first) {
    for (std::uint32_t second = relation == Relation::Implies ? 0 : first; second < atoms_.size(); ++second) {
      budget::poll();
      const BddNode p = bdd_.variable(first);
      const BddNode q = bdd_.variable(second);
      const BddNode assumed = bdd_.disjoin(relation == Relation::Covers ? p : bdd_.negate(p),
                                           relation == Relation::Excludes ? bdd_.negate(q) : q);
      if (first != second && bdd_.conjoin(assumed, failures) == BddNode::False) pairs.emplace_back(first, second);
    }
  }
  return pairs;
}

}  // namespace doppio::inspect

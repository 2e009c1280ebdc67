#include "module/identity.h"

#include <bit>

#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

bool can_vanish(const Signature& signature, const Expr& part, const Expr& identity) {
  return part.is_variable() && signature.sorts().leq(signature.sort_of(identity), signature.sort_of(part));
}

Axiom instantiate(const Signature& signature, const Axiom& axiom, const Substitution& identities) {
  return axiom.transformed(
      [&](const Expr& part) { return remove_identities(signature, substitute(part, identities)); });
}

// The branches of a conditional are not evaluated at once, so they do not count.
bool evaluates(const Signature& signature, const Expr& whole, const Expr& part, bool instance_counts) {
  if (!whole) return false;
  budget::poll();
  if (Substitution unused;
      equivalent(signature, whole, part) || (instance_counts && match_shape(signature, part, whole, unused)))
    return true;
  if (has_builtin_head(whole, Builtin::If)) return evaluates(signature, whole.arg(0), part, instance_counts);
  return std::ranges::any_of(whole.args(),
                             [&](const Expr& arg) { return evaluates(signature, arg, part, instance_counts); });
}

bool loops(const Signature& signature, const Axiom& instance) {
  return evaluates(signature, instance.rhs, instance.lhs, instance.lhs.is_application()) ||
         evaluates(signature, instance.condition, instance.lhs, false);
}

void collect_vanishing(const Signature& signature, const Expr& pattern, Substitution& found) {
  if (pattern.is_ground() || !pattern.is_application()) return;
  budget::poll();
  const Symbol& symbol = signature.symbol(signature.symbol_of(pattern));
  for (const Expr& arg : pattern.args()) {
    if (symbol.matches_identity() && can_vanish(signature, arg, symbol.identity()) &&
        std::ranges::find(found, arg, &Binding::variable) == found.end()) {
      found.push_back({arg, symbol.identity()});
    }
    collect_vanishing(signature, arg, found);
  }
}

}  // namespace

std::vector<Axiom> collapsed_instances(const Signature& signature, const Axiom& axiom) {
  const SymbolId head = signature.symbol_of(axiom.lhs);
  const Symbol& symbol = signature.symbol(head);
  const Exprs parts = symbol.is_assoc() ? flatten(signature, head, axiom.lhs) : axiom.lhs.args();
  Substitution identities;
  Exprs staying;
  for (const Expr& part : parts) {
    if (can_vanish(signature, part, symbol.identity())) {
      identities.push_back({part, symbol.identity()});
    } else if (!equivalent(signature, part, symbol.identity())) {
      staying.push_back(part);
    }
  }
  if (staying.size() != 1 || !staying[0].is_application()) return {};
  Axiom instance = instantiate(signature, axiom, identities);
  instance.derived = true;
  if (loops(signature, instance)) return {};
  return {instance};
}

std::vector<Substitution> looping_instances(const Signature& signature, const Axiom& axiom) {
  constexpr std::size_t kMostVariables = 6;  // The subsets are tried one by one.
  Substitution vanishing;
  collect_vanishing(signature, axiom.lhs, vanishing);
  vanishing.resize(std::min(vanishing.size(), kMostVariables));
  std::vector<Substitution> looping;
  std::vector<unsigned> subsets;
  for (unsigned subset = 1; subset < 1U << vanishing.size(); ++subset) {
    if (std::ranges::any_of(subsets, [&](unsigned smaller) { return (subset & smaller) == smaller; })) continue;
    Substitution identities;
    for (std::size_t i = 0; i < vanishing.size(); ++i) {
      if ((subset >> i & 1U) != 0) identities.push_back(vanishing[i]);
    }
    if (!loops(signature, instantiate(signature, axiom, identities))) continue;
    subsets.push_back(subset);
    looping.push_back(std::move(identities));
  }
  return looping;
}

}  // namespace doppio

#include "logic/equality.h"

#include "module/theory.h"
#include "term/expr_theory.h"

namespace doppio::logic {
namespace {

// Otherwise the equation states a fact about calls or constants, as an assumption of a case does.
bool is_about_values(const Module& module, const Expr& equality) {
  const Signature& signature = module.signature();
  const auto is_named = [&](const Expr& side) {
    return side.is_application() && side.args().empty() &&
           !signature.symbol(signature.symbol_of(side)).attributes.constr;
  };
  return std::ranges::none_of(equality.args(), is_named) && !any_subterm(equality, [&](const Expr& part) {
           if (part.is(equality) || !part.is_application()) return part.is_backquoted();
           const SymbolId id = signature.symbol_of(part);
           const Symbol& symbol = signature.symbol(id);
           if (symbol.attributes.constr) return false;
           return (part.op()->scratch && part.args().empty()) || symbol.builtin() != Builtin::None ||
                  (!symbol.attributes.assoc && !module.theory().axioms(id).empty());
         });
}

std::vector<const Axiom*> equations_on_equality(const Module& module) {
  const Signature& signature = module.signature();
  std::vector<const Axiom*> found;
  for (const Axiom* axiom : module.theory().axioms(signature.symbol_of(signature.builtin_operator(Builtin::Equals)))) {
    if (axiom->executable && !axiom->is_transition() && !axiom->from_prelude) found.push_back(axiom);
  }
  return found;
}

}  // namespace

bool has_head(const Signature& signature, const Expr& expr, Builtin builtin) {
  return expr.is_application() && signature.symbol(signature.symbol_of(expr)).builtin() == builtin;
}

bool overlap(const SortOrder& sorts, SortId a, SortId b) {
  if (sorts.leq(a, b) || sorts.leq(b, a)) return true;
  if (!sorts.same_kind(a, b)) return false;
  const std::span below_a(sorts.below(a), sorts.size());
  return !std::ranges::equal(below_a, std::span(sorts.below(b), sorts.size()),
                             [](std::uint8_t one, std::uint8_t other) { return (one & other) == 0; });
}

bool implies_identity(const Module& module, const Axiom& axiom) {
  const Signature& signature = module.signature();
  if (has_builtin_head(axiom.rhs, Builtin::False) || !is_about_values(module, axiom.lhs)) return true;
  Expr sides = axiom.lhs;
  Exprs pending{axiom.rhs};
  if (axiom.condition) pending.push_back(axiom.condition);
  while (!pending.empty()) {
    const Expr next = pending.back();
    pending.pop_back();
    const auto is = [&](Builtin builtin) { return has_head(signature, next, builtin); };
    if (is(Builtin::And) || is(Builtin::AndAlso)) pending.insert(pending.end(), next.args().begin(), next.args().end());
    if (!is(Builtin::Equals) && !is(Builtin::Identical) && !is(Builtin::Iff)) continue;
    const std::size_t side = next.arg(0).is_variable() ? 0 : 1;
    if (!next.arg(side).is_variable()) continue;
    const Substitution binding{{next.arg(side), next.arg(1 - side)}};
    sides = substitute(sides, binding);
    for (Expr& other : pending) other = substitute(other, binding);
  }
  return equivalent(signature, sides.arg(0), sides.arg(1));
}

std::vector<const Axiom*> doubtful_equalities(const Module& module) {
  std::vector<const Axiom*> found = equations_on_equality(module);
  std::erase_if(found, [&](const Axiom* axiom) { return implies_identity(module, *axiom); });
  return found;
}

std::vector<SortId> coarse_sorts(const Module& module, std::span<const Axiom* const> plain) {
  const Signature& signature = module.signature();
  const SortOrder& sorts = signature.sorts();
  std::vector<SortId> coarse;
  const auto is_coarse = [&](const Expr& part) {
    return has_head(signature, part, Builtin::Equals) && std::ranges::all_of(part.args(), [&](const Expr& side) {
             return contains(coarse, signature.sort_of(side));
           });
  };
  const std::vector<const Axiom*> equations = equations_on_equality(module);
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Axiom* axiom : equations) {
      if (is_coarse(axiom->lhs)) continue;
      const bool inherits = is_about_values(module, axiom->lhs) && !has_builtin_head(axiom->rhs, Builtin::False) &&
                            (any_subterm(axiom->rhs, is_coarse) || any_subterm(axiom->condition, is_coarse));
      if ((contains(plain, axiom) || implies_identity(module, *axiom)) && !inherits) continue;
      for (const Expr& side : axiom->lhs.args()) {
        for (std::size_t index = 0; index < sorts.size(); ++index) {
          if (overlap(sorts, static_cast<SortId>(index), signature.sort_of(side)))
            add_unique(coarse, static_cast<SortId>(index));
        }
      }
      grew = true;
    }
  }
  return coarse;
}

}  // namespace doppio::logic

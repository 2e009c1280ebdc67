#include "prove/audit/left_sides.h"

#include <cassert>

#include "logic/unifier.h"

namespace doppio::audit {

bool LeftSides::may_overlap(const Expr& a, const Expr& b) {
  const Signature& signature = module_.signature();
  if (!signature.builtin_operator(Builtin::Implies)) return true;
  if (!terms_) terms_.emplace(signature, std::vector<SortId>());
  const Expr apart = replace_subterms(b, [](const Expr& part) {
    return part.is_variable() ? Expr::variable(Name(part.name().str() + "#"), part.sort()) : Expr();
  });
  try {
    const logic::Unifiers unifiers =
        logic::unify(*terms_, terms_->intern(a, logic::Shape::Variable), terms_->intern(apart, logic::Shape::Variable));
    return !unifiers.all.empty() || !unifiers.is_complete;
  } catch (const logic::GiveUp&) {
    return true;
  }
}

bool LeftSides::follows_rival(const Module& owner, const Axiom& axiom) {
  assert(axiom.lhs.is_application());
  for (const auto& earlier : owner.own_axioms()) {
    if (earlier.get() == &axiom) break;
    if (earlier->is_transition() || !earlier->lhs.is_application() || earlier->lhs.op()->name != axiom.lhs.op()->name)
      continue;
    if (may_overlap(earlier->lhs, axiom.lhs)) return true;
  }
  return false;
}

}  // namespace doppio::audit

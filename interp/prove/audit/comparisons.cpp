#include "prove/audit/comparisons.h"

#include "module/theory.h"
#include "prove/audit/formula.h"

namespace doppio::audit {
namespace {

Denotation denotation_of(const Module& module, const Operator* op) {
  const auto owner = std::ranges::find_if(
      module.closure(), [&](const Module* part) { return !part->base() && part->name == op->module; });
  return op->scratch || owner == module.closure().end() ? Denotation::Loose : (*owner)->denotation;
}

// A constant added to a sort whose values were all given before is one of those values, and not a new one.
bool is_late_constant(const Generators& generators, const Expr& term) {
  const Operator* op = term.op();
  if (!generators.is_arbitrary(term)) return false;
  return op->result->role != SortRole::None ||
         std::ranges::any_of(generators.module().signature().operators(), [&](const Operator* other) {
           return other->result == op->result && other->attributes.constr && !other->scratch;
         });
}

// In an initial model, a normal form with nothing arbitrary in it is a value of its own.
bool is_value(const Generators& generators, const Expr& term) {
  const Module& module = generators.module();
  return !any_subterm(term, [&](const Expr& part) {
    if (!part.is_application()) return !part.is_literal();
    if (is_late_constant(generators, part)) return true;
    const Denotation denotation = denotation_of(module, part.op());
    return denotation != Denotation::Tight && !generators.is_constructor(part.op()) &&
           (denotation == Denotation::Loose || generators.is_arbitrary(part));
  });
}

// A constant such as `err : -> ?Elt`, or one of a supersort that was added to hold it.
bool is_exception_to(const Generators& generators, const Expr& constant, const Expr& other) {
  if (!constant.is_application() || !constant.args().empty() || constant.op()->scratch) return false;
  const Signature& signature = generators.module().signature();
  const SortId sort = signature.sort_of(constant);
  return sort != signature.sort_of(other) && signature.sorts().leq(signature.sort_of(other), sort) &&
         (signature.sorts().is_error(sort) || !generators.is_arbitrary(constant));
}

// Constants of a subsort such as `PidLt < Pid`, on which `eq (A:PidLt = B:PidLt) = (A == B)` makes spelling decide.
bool are_literals(const Generators& generators, const Expr& a, const Expr& b) {
  const Module& module = generators.module();
  if (!is_constant(a) || !is_constant(b)) return false;
  const Signature& signature = module.signature();
  const SortOrder& sorts = signature.sorts();
  return std::ranges::any_of(module.all_axioms(), [&](const Axiom* axiom) {
    if (!is_equality(axiom->lhs) || !axiom->lhs.arg(0).is_variable() ||
        !has_builtin_head(axiom->rhs, Builtin::Identical))
      return false;
    const SortId literals = signature.sort_of(axiom->lhs.arg(0));
    const auto is_wider = [&](const Sort* sort) {
      return sorts.id(sort) != literals && sorts.leq(literals, sorts.id(sort)) && generators.is_open(sorts.id(sort));
    };
    return sorts.leq(signature.sort_of(a), literals) && sorts.leq(signature.sort_of(b), literals) &&
           std::ranges::any_of(sorts.declared(), is_wider);
  });
}

}  // namespace

bool are_meant_to_differ(const Generators& generators, const Expr& a, const Expr& b) {
  return (is_value(generators, a) && is_value(generators, b)) || is_exception_to(generators, a, b) ||
         is_exception_to(generators, b, a) || are_literals(generators, a, b);
}

std::vector<Presumption> presumptions_of(const Generators& generators, const std::vector<Doubt>& doubts) {
  std::vector<Presumption> found;
  for (const Doubt& doubt : doubts) {
    if (doubt.kind == Doubt::Kind::Comparison)
      found.push_back({doubt.term, doubt.other, are_meant_to_differ(generators, doubt.term, doubt.other)});
  }
  return found;
}

}  // namespace doppio::audit

#include "prove/audit/formula.h"

#include "support/budget.h"

namespace doppio::audit {
namespace {

void spell(const Expr& expr, std::string& out) {
  budget::poll();
  if (expr.is_application()) {
    out += expr.op()->name.view();
  } else if (expr.is_literal()) {
    out += '"' + expr.value();
  } else {
    out += expr.name().str() + ':' + expr.sort()->name.str();
  }
  out += '(';
  for (const Expr& arg : expr.args()) spell(arg, out);
  out += ')';
}

}  // namespace

bool is_equality(const Expr& expr) {
  return expr.args().size() == 2 && is_one_of(expr.op()->name.view(), {"_=_", "_==_"});
}

bool is_truth_value(const Expr& expr) {
  return has_builtin_head(expr, Builtin::True) || has_builtin_head(expr, Builtin::False);
}

bool abbreviates(const Axiom& axiom) {
  if (axiom.condition || axiom.is_transition() || !axiom.executable || !axiom.lhs.is_application()) return false;
  const Operator& op = *axiom.lhs.op();
  const Exprs& parameters = axiom.lhs.args();
  return op.builtin() == Builtin::None && !op.attributes.constr && !op.attributes.assoc && !op.attributes.comm &&
         !is_equality(axiom.lhs) && std::ranges::all_of(parameters, &Expr::is_variable) &&
         variables_of(axiom.lhs).size() == parameters.size() &&
         std::ranges::equal(parameters, op.arguments, {}, &Expr::sort) &&
         !any_subterm(axiom.rhs, [&](const Expr& part) { return part.op() == &op; });
}

bool is_constant(const Expr& expr) { return expr.is_application() ? expr.args().empty() : expr.is_backquoted(); }

std::string spelling_of(const Expr& expr) {
  std::string out;
  spell(expr, out);
  return out;
}

std::string spelling_of(const Axiom& axiom) {
  std::string out = axiom.is_transition() ? "trans" : axiom.otherwise ? "owise" : axiom.executable ? "eq" : "nonexec";
  for (const Expr* part : {&axiom.lhs, &axiom.rhs, &axiom.condition}) {
    if (*part) spell(*part, out);
  }
  // The labels of a rule say which runs are fair.
  for (const Name label : axiom.is_transition() ? axiom.labels : std::vector<Name>()) out += label.str() + ' ';
  return out;
}

}  // namespace doppio::audit

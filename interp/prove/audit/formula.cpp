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

Exprs conjuncts_of(const Expr& formula) {
  Exprs parts;
  for (Exprs pending{formula}; !pending.empty();) {
    const Expr next = pending.back();
    pending.pop_back();
    if (has_builtin_head(next, Builtin::And)) {
      pending.insert(pending.end(), next.args().rbegin(), next.args().rend());
    } else {
      parts.push_back(next);
    }
  }
  return parts;
}

Expr conclusion_of(const Expr& formula) {
  const Expr* rest = &formula;
  while (has_builtin_head(*rest, Builtin::Implies)) rest = &rest->arg(1);
  return *rest;
}

bool is_constant(const Expr& expr) { return expr.is_application() ? expr.args().empty() : expr.is_backquoted(); }

std::string spelling_of(const Expr& expr) {
  std::string out;
  spell(expr, out);
  return out;
}

}  // namespace doppio::audit

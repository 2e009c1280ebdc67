#include "term/expr_theory.h"

#include "support/budget.h"

namespace doppio {

Exprs flatten(const Signature& signature, SymbolId symbol, const Expr& expr) {
  Exprs parts;
  SmallVector<const Expr*, 8> pending{&expr};
  while (!pending.empty()) {
    const Expr& next = *pending.back();
    pending.pop_back();
    if (next.args().size() == 2 && signature.symbol_of(next.op()) == symbol) {
      pending.push_back(&next.arg(1));
      pending.push_back(&next.arg(0));
    } else {
      parts.push_back(next);
    }
  }
  return parts;
}

Expr fold_right(const Operator* op, std::span<const Expr> parts) {
  Expr result = parts.back();
  for (std::size_t i = parts.size() - 1; i-- > 0;) result = Expr::application(op, {parts[i], result});
  return result;
}

bool equivalent(const Signature& signature, const Expr& a, const Expr& b) {
  if (a == b) return true;
  if (!a.is_application() || !b.is_application()) return false;
  const SymbolId id = signature.symbol_of(a.op());
  if (id != signature.symbol_of(b.op())) return false;
  budget::poll();
  const Symbol& symbol = signature.symbol(id);
  const Exprs left = symbol.attributes.assoc ? flatten(signature, id, a) : a.args();
  const Exprs right = symbol.attributes.assoc ? flatten(signature, id, b) : b.args();
  const auto same = [&](const Expr& x, const Expr& y) { return equivalent(signature, x, y); };
  if (!symbol.is_comm()) return std::ranges::equal(left, right, same);
  Exprs unmatched = right;
  for (const Expr& part : left) {
    const auto partner = std::ranges::find_if(unmatched, [&](const Expr& other) { return same(part, other); });
    if (partner == unmatched.end()) return false;
    unmatched.erase(partner);
  }
  return unmatched.empty();
}

bool match_shape(const Signature& signature, const Expr& pattern, const Expr& subject, Substitution& bindings) {
  if (pattern.is_variable()) {
    const auto bound = std::ranges::find(bindings, pattern, &Binding::variable);
    if (bound != bindings.end()) return bound->value == subject;
    bindings.push_back({pattern, subject});
    return signature.sorts().leq(signature.sort_of(subject), signature.sort_of(pattern));
  }
  if (!pattern.is_application() || !subject.is_application()) return pattern == subject;
  budget::poll();
  return signature.symbol_of(pattern) == signature.symbol_of(subject) &&
         std::ranges::equal(pattern.args(), subject.args(), [&](const Expr& part, const Expr& arg) {
           return match_shape(signature, part, arg, bindings);
         });
}

Expr remove_identities(const Signature& signature, const Expr& expr) {
  if (!expr || expr.args().empty()) return expr;
  budget::poll();
  Exprs args;
  for (const Expr& arg : expr.args()) args.push_back(remove_identities(signature, arg));
  if (const Expr identity = signature.symbol(signature.symbol_of(expr.op())).identity()) {
    if (equivalent(signature, args[0], identity)) return args[1];
    if (equivalent(signature, args[1], identity)) return args[0];
  }
  return expr.with_args(std::move(args));
}

}  // namespace doppio

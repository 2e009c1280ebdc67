#include "prove/cover/pattern.h"

#include "term/expr_theory.h"

namespace doppio {

bool ValuePattern::separates(const Signature& signature, const Expr& a, const Expr& b) const {
  return std::ranges::any_of(distinct, [&](const auto& pair) {
    return (equivalent(signature, pair.first, a) && equivalent(signature, pair.second, b)) ||
           (equivalent(signature, pair.first, b) && equivalent(signature, pair.second, a));
  });
}

ValuePattern ValuePattern::instance(const Signature& signature, const Substitution& substitution) const {
  const auto changed = [&](const Expr& part) { return remove_identities(signature, substitute(part, substitution)); };
  ValuePattern result{changed(term)};
  for (const auto& [first, second] : distinct) result.distinct.emplace_back(changed(first), changed(second));
  return result;
}

}  // namespace doppio

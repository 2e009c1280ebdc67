// A set of values, as a term with variables.
#pragma once

#include "term/signature.h"

namespace doppio {

struct ValuePattern {
  Expr term;
  std::vector<std::pair<Expr, Expr>> distinct{};  // Only the instances in which these differ belong to it.

  [[nodiscard]] bool separates(const Signature& signature, const Expr& a, const Expr& b) const;
  // Identity elements are removed.
  [[nodiscard]] ValuePattern instance(const Signature& signature, const Substitution& substitution) const;
};

}  // namespace doppio

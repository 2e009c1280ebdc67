// The shapes of terms that the audit looks at.
#pragma once

#include "term/axiom.h"
#include "term/operator.h"

namespace doppio::audit {

// `_=_` or `_==_`, built in or declared again at some sort.
bool is_equality(const Expr& expr);
bool is_truth_value(const Expr& expr);
// Whether the term is a constant, declared or backquoted.
bool is_constant(const Expr& expr);
// Whether the equation says what its operator is for all arguments, without calling it.
bool abbreviates(const Axiom& axiom);
// The same text for the same term, also where a module was read twice and so has two sets of operators.
std::string spelling_of(const Expr& expr);
std::string spelling_of(const Axiom& axiom);

}  // namespace doppio::audit

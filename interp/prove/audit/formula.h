// The shapes of Boolean terms that the audit looks at.
#pragma once

#include "term/axiom.h"
#include "term/operator.h"

namespace doppio::audit {

// `_=_` or `_==_`, built in or declared again at some sort.
bool is_equality(const Expr& expr);
bool is_truth_value(const Expr& expr);
// The operands of a nest of `and`; the term itself if it is not one.
Exprs conjuncts_of(const Expr& formula);
// What is left of `A implies B implies C` without its premises.
Expr conclusion_of(const Expr& formula);
// Whether the term is a constant, declared or backquoted.
bool is_constant(const Expr& expr);
// The same text for the same term, also where a module expression was evaluated twice and so has two sets of operators.
std::string spelling_of(const Expr& expr);

}  // namespace doppio::audit

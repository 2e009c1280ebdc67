// Integers and rationals as terms. Invariant: a number has one form. An integer that fits is small, and a rational
// is in lowest terms, with a denominator above one.
#pragma once

#include <string>

#include "term/terms.h"

namespace doppio {

inline bool is_number(Term term) { return !term.is_suspended() && term.symbol() <= SymbolId::Rational; }

Term make_integer(Terms& terms, std::int64_t value);
// From the value of an integer or rational literal.
Term read_number(Terms& terms, const std::string& value);
std::string number_text(Term number);

// The result of an arithmetic built-in; null if the arguments are not numbers in its domain. A unary one ignores `b`.
Term calculate(Terms& terms, Builtin operation, Term a, Term b);

}  // namespace doppio

// Between plain terms and the terms of a reduction.
#pragma once

#include <limits>

#include "term/terms.h"

namespace doppio {

// A literal, a variable or a backquoted constant. To the engine, a variable is a constant.
Term to_atom(Terms& terms, const Expr& expr);
// `expr` in the shape of a value, with nothing evaluated.
Term to_value(Terms& terms, const Expr& expr);

Term make_float(Terms& terms, double value);
double float_of(Term term);

struct ConversionOptions {
  // After this many symbols, the rest is left out, and shown as `...`.
  std::size_t symbol_limit = std::numeric_limits<std::size_t>::max();
  // Show the value of a suspension that has one, rather than its term.
  bool show_progress = false;
};

struct Conversion {
  Expr expr;
  bool complete;
};

Conversion to_expr(Terms& terms, Term term, ConversionOptions options);
inline Expr to_expr(Terms& terms, Term term) { return to_expr(terms, term, {}).expr; }
// How many symbols `term` has when it is written out as a tree. It takes time in the size of the shared form.
double written_size(Terms& terms, Term term);

}  // namespace doppio

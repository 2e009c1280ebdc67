// Plain terms modulo the equational attributes of a signature.
#pragma once

#include "term/signature.h"

namespace doppio {

// The arguments of a nest of applications of one associative symbol, left to right; `expr` itself if it is not one.
Exprs flatten(const Signature& signature, SymbolId symbol, const Expr& expr);
// `op` applied to two or more `parts`, grouped to the right; a single part is returned as it is.
Expr fold_right(const Operator* op, std::span<const Expr> parts);
// Equality modulo overloading, associativity and commutativity.
bool equivalent(const Signature& signature, const Expr& a, const Expr& b);
// Matching with no regard for equational attributes. It adds to `bindings`, even if it fails.
bool match_shape(const Signature& signature, const Expr& pattern, const Expr& subject, Substitution& bindings);
// Removes the identity elements that `id:` and `idr:` allow to be removed.
Expr remove_identities(const Signature& signature, const Expr& expr);

}  // namespace doppio

// Where `_=_` is equality. Equations such as `eq (key(K, V) = key(L, W)) = (K = L)` make it true of different values.
#pragma once

#include "module/module.h"

namespace doppio::logic {

// The equations on `_=_` whose form does not show that they make it true of equal values only.
std::vector<const Axiom*> doubtful_equalities(const Module& module);

// The sorts that have values on which `_=_` may be coarser than equality. The `plain` equations are taken not to make
// it so. That is safe for any of them: on a sort that is not coarse, each has to follow from the definitions.
std::vector<SortId> coarse_sorts(const Module& module, std::span<const Axiom* const> plain);

// Whether an equation on `_=_` or `_==_` can give true only if its two sides are the same, by its form.
bool implies_identity(const Module& module, const Axiom& axiom);

bool has_head(const Signature& signature, const Expr& expr, Builtin builtin);
// Whether some sort is below both.
bool overlap(const SortOrder& sorts, SortId a, SortId b);

}  // namespace doppio::logic

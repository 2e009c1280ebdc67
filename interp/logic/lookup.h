// Two kinds of definition that can match in several ways, and so are no functions as they stand, but that are common.
// Each is read as making its choice by some fixed order of the values.
//
// A look-up takes the first match in a set or a bag:
//
//     eq when(K, E S) = if key(E) = K then time(E) else when(K, S) fi .
//
// It takes the least entry that matches. Two things are true of that: an entry that does not match
// can be left out, and the equation holds of a single entry. Rewriting gives the same result whenever no two entries
// that match disagree.
//
// A projection, as in `eq first(K & L) = K`, takes a part of a commutative pair. The lesser part counts as the first.
#pragma once

#include "logic/equations.h"

namespace doppio::logic {

struct Lookup {
  std::size_t place;    // Of the collection, among the arguments.
  const Equation* hit;  // The equation above. The others are for the empty collection, or only leave an entry out.

  // The variable for the other entries; None in the equation for the empty collection.
  [[nodiscard]] Id rest(const Values& values, const Equation& definition) const;
};

std::optional<Lookup> read_lookup(const Equations& equations, SymbolId symbol);

// The constructor of the pair, if `symbol` is a projection.
std::optional<SymbolId> projected_pair(const Equations& equations, SymbolId symbol);
// That all the projections of a pair take it in one order, or all in the other. It is `true` if there are none.
Id law_of_projections(const Equations& equations, SymbolId pair);

}  // namespace doppio::logic

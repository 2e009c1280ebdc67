// A look-up takes the first match in a set or a bag:
//
//     eq when(K, E S) = if key(E) = K then time(E) else when(K, S) fi .
//
// It is no function if two entries have one key, so its equation cannot hold as it stands. It is read as taking the
// least entry that matches, in some fixed order of the values. Two things are true of that: an entry that does not
// match can be left out, and the equation holds of a single entry. Rewriting gives the same result whenever no two
// entries that match disagree.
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

}  // namespace doppio::logic

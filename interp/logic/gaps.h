// The calls on values that no equation reduces, found by splitting arguments where a pattern looks into them
// (Maranget, "Warnings for pattern matching", 2007, here modulo the attributes and with conditions).
#pragma once

#include "logic/equations.h"

namespace doppio::logic {

// The instances of `call`, a term with unknowns, for which all `conditions` hold.
struct Gap {
  Id call;
  Ids conditions;
  std::size_t equations;  // How many match it, on conditions that fail there.
};

// What becomes of the elements of an open sort that no constructor builds.
enum class Unlisted { AreGaps, AreUnknown };

// Every instance of `call` on values that none of `equations` reduces is in some gap. A gap may hold others too.
std::vector<Gap> find_gaps(const Values& values, Id call, const EquationList& equations, Unlisted unlisted,
                           const Equations* constructors = nullptr);

// `symbol` applied to unknowns, at each of its greatest declarations that is not the prelude's built-in one.
Ids general_calls(const Values& values, SymbolId symbol);

}  // namespace doppio::logic

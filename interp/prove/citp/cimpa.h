// Where the tactics of CiMPA, CafeInMaude's proof assistant, differ from those of CITP. A script speaks of the
// constants that a tactic makes and relies on the order of its goals, so both are part of the language.
#pragma once

#include "prove/citp/evaluator.h"
#include "prove/citp/tactic.h"

namespace doppio::citp::cimpa {

// The order of a set of equations in Maude: by the names in their left sides, from the top down.
bool comes_before(const Axiom& a, const Axiom& b);

// Makes the formulas of `:proven` lemmas of the root, which `induct` offers as `proven-goal0`, `proven-goal1`, ...
void take_on_trust(Goal& root, const Exprs& formulas);

// One goal for each constructor, by name. A hypothesis keeps the labels of its sentence, and so `:nonexec`.
Step induct(const Tools& tools, Goal& goal);
// `:ctf [T .]`, `:cvs [T .]` and `:csv [T .]`.
Step split_term(const Tools& tools, Goal& goal, const Split& how);
// In Maude `s 0` is the numeral 1, so an assumption about the one is about the other.
Axiom with_numerals(const Signature& signature, const Axiom& assumption);

}  // namespace doppio::citp::cimpa

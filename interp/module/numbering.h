// The order in which axioms are listed, and the numbers by which `apply` and `show rule` name them.
#pragma once

#include "module/module.h"

namespace doppio {

// The opened module, if there is one, and then each scratch module over it up to `module`.
std::vector<const Module*> layers_of(const Module& module);
// The module's own axioms, in the order of the text.
std::vector<const Axiom*> axioms_as_written(const Module& module);
// Its equations, then its transitions, then those of each import in the same way. The first has number 1.
std::vector<const Axiom*> numbered_axioms(const Module& module);

}  // namespace doppio

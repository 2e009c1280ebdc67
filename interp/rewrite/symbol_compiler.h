// Compiles all that happens when a symbol is called: its built-in, its rules, the rest of its strategy, and the
// normal form that is built if nothing applies.
#pragma once

#include "rewrite/program.h"

namespace doppio {

std::unique_ptr<Code> compile_symbol(Program& program, SymbolId symbol, Role role,
                                     std::span<const Axiom* const> axioms);
// Only the rules among `axioms`; if none applies, the code goes on to the symbol's base procedure.
std::unique_ptr<Code> compile_layer(Program& program, SymbolId symbol, std::span<const Axiom* const> axioms);

}  // namespace doppio

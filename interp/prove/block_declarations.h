// What an `open` block declares, as lines that can be typed into another block on the same module.
#pragma once

#include "module/module.h"

namespace doppio {

// All but its axioms; nothing for a module that is no block.
std::string block_declarations(const Module& block);

}  // namespace doppio

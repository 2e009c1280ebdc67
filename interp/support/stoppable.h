// Work that cannot poll the budget, such as a long call into a library.
#pragma once

#include <string>

#include "support/containers.h"

namespace doppio {

// Runs `work` in a copy of this process, which is killed if the budget runs out. So only its result is seen here.
// If the copy cannot be made, or dies, that counts as running out of memory.
std::string run_stoppable(FunctionRef<std::string()> work);

}  // namespace doppio

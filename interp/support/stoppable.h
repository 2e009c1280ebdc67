// Work that cannot poll the budget, such as a long call into a library.
// A browser cannot copy a process. There the work is done in this one, so its side effects have to be harmless.
#pragma once

#include <string>

#include "support/containers.h"

namespace doppio {

// Runs `work` in a copy of this process, which is killed if the budget runs out. So only its result is seen here.
// If the copy cannot be made, or dies, that counts as running out of memory.
std::string run_stoppable(FunctionRef<std::string()> work);

// The same for `work(0)` to `work(count - 1)`, as many at a time as the limits allow. `take` gets the results in order,
// and says whether to go on. A copy has a budget of its own; one that runs out of it, or dies, gives the empty string.
void run_side_by_side(std::size_t count, FunctionRef<std::string(std::size_t)> work,
                      FunctionRef<bool(std::string)> take);

}  // namespace doppio

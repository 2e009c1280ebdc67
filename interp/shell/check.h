// `doppio check`: runs proof scores as a test suite.
#pragma once

#include "shell/command_line.h"

namespace doppio {

// The first argument is the word `check`.
ExitStatus run_check(int argc, char** argv);

}  // namespace doppio

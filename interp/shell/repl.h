// Runs the commands of standard input: with line editing at a terminal, and as they come from a pipe.
#pragma once

#include "shell/session.h"

namespace doppio {

void run_standard_input(Session& session);

}  // namespace doppio

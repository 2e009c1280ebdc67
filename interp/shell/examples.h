// An example of each command, for `?`. Each runs as it stands in a new session, in a folder with a file `qlock.cafe`.
#pragma once

#include "shell/command.h"

namespace doppio {

// Whole lines; empty if there is none.
std::string example_of(const Command& command);

}  // namespace doppio

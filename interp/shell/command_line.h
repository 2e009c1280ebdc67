// The program's arguments, and its exit status.
#pragma once

#include <string_view>

namespace doppio {

enum class ExitStatus { Success = 0, Failure = 1, Usage = 2, Interrupted = 130 };

ExitStatus run_command_line(int argc, char** argv);

}  // namespace doppio

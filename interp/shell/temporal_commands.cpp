#include "shell/command.h"

namespace doppio {

std::span<const Command> temporal_commands() { return {}; }

}  // namespace doppio

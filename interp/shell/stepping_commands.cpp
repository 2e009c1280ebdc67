#include "shell/command.h"

namespace doppio {

std::span<const Command> stepping_commands() { return {}; }

}  // namespace doppio

#include "shell/command.h"

namespace doppio {

std::span<const Command> proof_commands() { return {}; }

}  // namespace doppio

#include "shell/command.h"

namespace doppio {

std::span<const Command> cover_commands() { return {}; }

}  // namespace doppio

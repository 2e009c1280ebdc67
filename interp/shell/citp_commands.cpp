#include "shell/command.h"

namespace doppio {

std::span<const Command> citp_commands() { return {}; }

}  // namespace doppio

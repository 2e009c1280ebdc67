// `doppio lsp`: the language server on standard input and output.
#pragma once

#include "shell/command_line.h"

namespace doppio {

// `argv[0]` is the word `lsp`.
ExitStatus run_language_server(int argc, char** argv);

}  // namespace doppio

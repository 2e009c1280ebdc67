#include "shell/check.h"

namespace doppio {

ExitStatus run_check(int /*argc*/, char** /*argv*/) { return ExitStatus::Usage; }

}  // namespace doppio

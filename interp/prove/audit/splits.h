// Checks that the cases of each goal leave nothing out, and notes those that are impossible or not needed.
#pragma once

#include "prove/audit/goal.h"

namespace doppio::audit {

void audit_splits(std::span<const Goal> goals, std::vector<Finding>& findings);

}  // namespace doppio::audit

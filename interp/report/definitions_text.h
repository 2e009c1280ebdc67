// The side conditions of a module, as a table or as warnings.
#pragma once

#include "api/definitions.h"
#include "support/diagnostic.h"

namespace doppio {

std::string describe_definitions(const Module& module, std::span<const api::DefinitionRow> rows);
// For one that is not shown: a warning, or a note if it is open.
Diagnostic describe_fault(const ConditionStatus& status);

}  // namespace doppio

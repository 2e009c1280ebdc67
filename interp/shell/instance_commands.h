// `modelcheck` on an instance of an observational system.
#pragma once

#include "shell/command.h"

namespace doppio {

// Whether `tokens` are `START with SIZES |= FORMULA`, in a module with no transition rules.
bool names_instance(const Module& module, TokenSpan tokens);
void modelcheck_instance(Session& session, const ModulePtr& module, TokenSpan tokens, std::optional<std::size_t> limit,
                         Span where);

}  // namespace doppio

// `modelcheck` on an instance of an observational system.
#pragma once

#include "shell/command.h"
#include "shell/session.h"

namespace doppio {

// `tokens` are `START [with SIZES] [fair] |= FORMULA`.
void modelcheck_instance(Session& session, const ModulePtr& module, TokenSpan tokens, std::optional<std::size_t> limit,
                         Span where);

}  // namespace doppio

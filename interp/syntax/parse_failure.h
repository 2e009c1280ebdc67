// Says, in the user's terms, why a term has no parse.
#pragma once

#include "support/diagnostic.h"
#include "syntax/chart.h"

namespace doppio {

Error explain_failure(const Scope& scope, const Chart& chart, TokenSpan tokens);

}  // namespace doppio

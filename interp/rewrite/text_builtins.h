// The operations of CHARACTER, STRING and QID. Positions count characters; case and class are Unicode's.
#pragma once

#include "term/terms.h"

namespace doppio {

// Null if the arguments are not literals in the operation's domain.
Term compute_text(Terms& terms, Builtin builtin, std::span<const Term> args);

}  // namespace doppio

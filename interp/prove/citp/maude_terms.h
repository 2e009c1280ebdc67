// The values of `:imp` in a CiMPA script are in Maude's prefix notation.
#pragma once

#include "module/module.h"

namespace doppio::citp::cimpa {

// Writes `_+_(a, b)` as `((a) + (b))`, also with backquotes in the name, and the constant `nil.List` as `((nil):List)`.
// All else stays as it is.
Tokens in_mixfix(const Module& module, TokenSpan tokens);

}  // namespace doppio::citp::cimpa

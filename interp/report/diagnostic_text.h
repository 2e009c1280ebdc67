// A diagnostic as text: its place, its message, the source line, and a caret under the place.
#pragma once

#include "support/diagnostic.h"

namespace doppio {

std::string render(const Diagnostic& diagnostic, bool coloured = false);
// Each line of `text` behind a margin.
std::string indented(std::string_view text);

}  // namespace doppio

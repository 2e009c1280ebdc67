// The object of the page's script that this program calls; `Host` in engine.ts describes it.
#pragma once

#include <emscripten/val.h>

namespace doppio {

inline emscripten::val host() { return emscripten::val::module_property("host"); }

}  // namespace doppio

// The collector keeps all that is in a frame. So a recursion such as `f(X) = g(f(h(X)))` would keep the result of `h`
// at every level, where the job needs only the last. Slots that nothing reads again are cleared before such a call.
#pragma once

#include "rewrite/code.h"

namespace doppio {

// The jump targets of `code` must be instruction indices. A call is left alone if the slots read after it are not
// known.
void clear_dead_slots(Code& code);

}  // namespace doppio

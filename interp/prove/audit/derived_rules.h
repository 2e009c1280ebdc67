// The small certificates that the audit needs beside those of `solve/inference.h`. The kernel checks each.
#pragma once

#include "prove/audit/desk.h"

namespace doppio::audit {

// False, from the hypotheses `formula` and its negation.
Judgement contradiction(Desk& desk, Id formula);
// `implication` is of the goal of `premise`, as `TermPool::implies` makes it.
Judgement modus_ponens(Desk& desk, const Judgement& premise, const Judgement& implication);
// As `Inference::split`, with a sequence taken apart at its last element.
Judgement split_at_end(Desk& desk, SortId sort, const Ids& named, const kernel::Judgements& cases);

}  // namespace doppio::audit

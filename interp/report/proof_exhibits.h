// What a page shows of `verify` and `lemma`: the counterexample, or else the cases as a table and as a tree.
#pragma once

#include "prove/verify.h"

namespace doppio {

exhibit::Exhibits exhibits_of(const Verification& verification);

}  // namespace doppio

// The block that a proof score lacks, written so that it can be pasted in.
#pragma once

#include "prove/audit/fit.h"

namespace doppio::audit {

struct MissingBlock {
  std::string goal;                    // In quotes.
  std::vector<std::string> equations;  // Those of its case, without `eq` and the period.
  std::string text;                    // From `open` to `close`.
};

// For the case `literals` of the obligation. `model`, if there is one, is a block for a case beside it.
MissingBlock write_block(Desk& desk, const Statement& statement, const Obligation& obligation,
                         const Situation& situation, const Ids& literals, const Candidate* model,
                         const Replacements& bindings);

}  // namespace doppio::audit

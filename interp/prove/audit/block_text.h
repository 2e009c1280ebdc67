// The block that a proof score lacks, written so that it can be pasted in.
#pragma once

#include "prove/audit/goal.h"

namespace doppio::audit {

struct BlockText {
  std::string block;                   // From `open` to `close`.
  std::vector<std::string> equations;  // Those of the literals alone, without `eq` and the period.
};

// The block of `model`, with `literals` in place of its own.
BlockText write_block(const Goal& goal, const GoalCase& model, std::span<const Literal> literals);

}  // namespace doppio::audit

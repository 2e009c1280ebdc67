// How a score is to be judged.
#pragma once

#include "solve/answer.h"

namespace doppio::audit {

// How the layer of reports puts things into the words of a finding.
struct Wording {
  std::string (*proviso)(const SideCondition&);
  std::string (*reasons)(const Module&, const Reasons&);
};

struct Options {
  Wording wording;
  bool by_hand = false;    // What the solver finds by itself does not count.
  bool is_strict = false;  // A side condition that is left open fails the score, so more work goes into each.
};

}  // namespace doppio::audit

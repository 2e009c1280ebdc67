// The size-change principle, on bare graphs (Lee, Jones and Ben-Amram, 2001).
#pragma once

#include "term/signature.h"

namespace doppio::logic {

// What one call does to the parameters.
struct SizeChange {
  struct Arc {
    std::uint8_t from;
    std::uint8_t to;  // It is no larger than `from`.
    bool is_strict;
    friend auto operator<=>(const Arc&, const Arc&) = default;  // NOLINT(modernize-use-nullptr)
  };
  SymbolId caller;
  SymbolId callee;
  std::vector<Arc> arcs;
  friend auto operator<=>(const SizeChange&, const SizeChange&) = default;  // NOLINT(modernize-use-nullptr)
};

// Whether along every endless sequence of the calls some parameter shrinks endlessly often. It says no if finding out
// takes too long.
bool descends_for_ever(std::vector<SizeChange> calls);

}  // namespace doppio::logic

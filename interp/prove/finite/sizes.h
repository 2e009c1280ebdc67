// How large a finite instance is, and how it is searched.
#pragma once

#include <map>

#include "term/sort_order.h"

namespace doppio::solve::finite {

struct Sizes {
  std::size_t elements = 3;  // Of a loose sort, with its constants. Lists have at most that many members.
  std::size_t numbers = 4;
  std::map<SortId, std::size_t> of_sort{};  // Exceptions to those.
  // Whether a list that a model chooses, such as a quorum, has its members in one order and once each.
  bool chooses_sets = false;
};

// A few numbers are soon used up, so that a run has one chance to meet a rare state. With more it has many.
inline const Sizes kSizesOfLongRuns{3, 7, {}, true};

struct RandomRuns {
  std::size_t runs;   // Rounded up to a multiple of the lanes.
  std::size_t steps;  // That each run tries.
  std::uint32_t seed = 1;
};

}  // namespace doppio::solve::finite

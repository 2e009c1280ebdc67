#include "support/region.h"

#include <algorithm>
#include <new>

#include "support/budget.h"

namespace doppio {

Region::Region() {
  constexpr std::size_t kSmallest = std::size_t{1} << 20;
  std::size_t bytes = budget::limits().bytes + (std::size_t{1} << 30);
  if (const std::optional<os::SystemLimit> limit = os::address_space_limit())
    bytes = std::min(bytes, std::max(limit->bytes / os::kRegionsInLimit, kSmallest));
  for (size_ = bytes / kSmallest * kSmallest; size_ >= kSmallest; size_ = size_ / 2 / kSmallest * kSmallest) {
    begin_ = os::reserve(size_);
    if (begin_) return;
  }
  throw std::bad_alloc();
}

Region::~Region() { os::unreserve(begin_, size_); }

}  // namespace doppio

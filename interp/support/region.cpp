#include "support/region.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "support/system_limits.h"

namespace doppio {

Region::Region(std::size_t bytes) {
  constexpr std::size_t kSmallest = std::size_t{1} << 20;
  if (const std::optional<SystemLimit> limit = address_space_limit())
    bytes = std::min(bytes, std::max(limit->bytes / kRegionsInLimit, kSmallest));
  for (size_ = bytes / kSmallest * kSmallest; size_ >= kSmallest; size_ = size_ / 2 / kSmallest * kSmallest) {
    void* address = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address != MAP_FAILED) {
      begin_ = static_cast<char*>(address);
      return;
    }
  }
  throw std::bad_alloc();
}

Region::~Region() { munmap(begin_, size_); }

void Region::release(const void* from, const void* to) const {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t first = (static_cast<std::size_t>(static_cast<const char*>(from) - begin_) + page - 1) / page;
  const std::size_t last = static_cast<std::size_t>(static_cast<const char*>(to) - begin_) / page;
  if (first < last) madvise(begin_ + first * page, (last - first) * page, MADV_DONTNEED);
}

}  // namespace doppio

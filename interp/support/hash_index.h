// An open-addressing index from hashes to the numbers of things that are kept, and compared, elsewhere.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "support/budget.h"

namespace doppio {

class HashIndex {
 public:
  // The number with this hash for which `is_match` holds. The hash must be well mixed.
  template <class Predicate>
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t hash, const Predicate& is_match) const {
    for (std::size_t at = hash; !buckets_.empty(); ++at) {
      const Bucket bucket = buckets_[at & (buckets_.size() - 1)];
      if (bucket.successor == 0) break;
      if (bucket.hash == hash && is_match(bucket.successor - 1)) return bucket.successor - 1;
    }
    return std::nullopt;
  }

  // Gives the next number, counting from 0, to something with this hash.
  std::uint32_t add(std::uint32_t hash) {
    if (3 * std::size_t{size_} >= 2 * buckets_.size()) grow();
    place({hash, ++size_});
    return size_ - 1;
  }

 private:
  struct Bucket {
    std::uint32_t hash = 0;
    std::uint32_t successor = 0;  // The number plus one; 0 in an empty bucket.
  };

  void place(Bucket bucket) {
    std::size_t at = bucket.hash;
    while (buckets_[at & (buckets_.size() - 1)].successor != 0) ++at;
    buckets_[at & (buckets_.size() - 1)] = bucket;
  }

  void grow() {
    if (size_ >> 31 != 0) throw Stopped(StopReason::Memory);
    if (buckets_.size() > 1 << 20) budget::require_room(2 * buckets_.size() * sizeof(Bucket));
    for (const Bucket bucket :
         std::exchange(buckets_, std::vector<Bucket>(std::max<std::size_t>(32, 2 * buckets_.size())))) {
      if (bucket.successor != 0) place(bucket);
    }
  }

  std::vector<Bucket> buckets_;
  std::uint32_t size_ = 0;
};

}  // namespace doppio

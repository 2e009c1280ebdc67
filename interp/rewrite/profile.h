// Where the time of one reduction goes. The time between two rewrites is charged to the later one, since it holds
// that axiom's matching and condition.
#pragma once

#include <chrono>

#include "term/axiom.h"

namespace doppio {

class Profile {
 public:
  struct Entry {
    const Axiom* axiom;
    std::uint64_t rewrites = 0;
    double seconds = 0;
  };

  void record(const Axiom& axiom);
  // The most costly first. The instances of one written axiom are counted together.
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] double seconds_since_last_rewrite() const;

 private:
  using Clock = std::chrono::steady_clock;
  HashMap<const Axiom*, std::size_t> places_;
  std::vector<Entry> entries_;
  Clock::time_point last_ = Clock::now();
};

}  // namespace doppio

// Where the time of one reduction goes. An event is a rewrite, or a match whose condition is about to be tried. The
// time between two events is charged to the axiom of the later one, since it holds that axiom's matching.
#pragma once

#include <chrono>

#include "term/axiom.h"

namespace doppio {

class Profile {
 public:
  struct Entry {
    const Axiom* axiom;
    std::uint64_t rewrites = 0;
    std::uint64_t conditions = 0;
    double seconds = 0;
  };

  void record_rewrite(const Axiom& axiom) { ++charge(axiom).rewrites; }
  void record_condition(const Axiom& axiom) { ++charge(axiom).conditions; }
  // The most costly first. The instances of one written axiom are counted together.
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] double seconds_since_last_event() const;

 private:
  using Clock = std::chrono::steady_clock;
  Entry& charge(const Axiom& axiom);

  HashMap<const Axiom*, std::size_t> places_;
  std::vector<Entry> entries_;
  Clock::time_point last_ = Clock::now();
};

}  // namespace doppio

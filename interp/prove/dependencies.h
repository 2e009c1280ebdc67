// Which invariants have been proved from which: `session.state<Dependencies>()`. It only says when a joint proof is
// worth trying. That proof makes the theorem.
#pragma once

#include "prove/verify.h"

namespace doppio {

class Dependencies {
 public:
  // The predicates of `request` were proved from `needs`, which may be none.
  void add(const VerifyRequest& request, std::vector<const Operator*> needs);

  struct ClosedSet {
    VerifyRequest request;    // For all its predicates, with nothing assumed.
    std::vector<Span> parts;  // The commands that proved them.
  };
  // The invariants of the system of `request` that rest only on each other and on proved ones. Each is given once.
  std::optional<ClosedSet> take_closed(const VerifyRequest& request);
  // What those of that system rest on and nothing has proved.
  [[nodiscard]] std::vector<const Operator*> missing(const VerifyRequest& request) const;

 private:
  struct Entry {
    VerifyRequest request;
    std::vector<const Operator*> needs;
  };
  std::vector<Entry> entries_;
};

}  // namespace doppio

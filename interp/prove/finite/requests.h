// The methods of `simulate`, `bounded`, and `modelcheck` on an instance. They can refute, and they prove nothing. They
// throw an `Error` if the system has transition rules, or if the instance is too large.
#pragma once

#include "prove/finite/sizes.h"
#include "prove/finite/temporal.h"
#include "prove/verify.h"

namespace doppio::solve::finite {

struct InstanceRequest {
  VerifyRequest system;
  Sizes sizes;
};
struct Extent {
  // The number of values of each sort that has more, or may have.
  std::vector<std::pair<const Sort*, std::size_t>> sizes;
  std::vector<std::string> left_out;  // The actions of which some steps were not taken.
};
// Random runs, or all runs up to a depth.
using SearchMethod = std::variant<RandomRuns, std::size_t>;

struct InstanceSearch {
  std::shared_ptr<Verification> result;  // It is refuted, or else unknown. Then a reason means that it broke off.
  Extent extent{};
  std::size_t depth = 0;  // Of a bounded search: no shorter run breaks a predicate.
};

struct InstanceModelCheck {
  InstanceCheck check{};
  Extent extent{};
  Reasons reasons{};  // If it broke off.
};

// These fill in their last argument as they go: a limit may end them at any point.
void search_instance(const InstanceRequest& request, const SearchMethod& method, Engine& engine,
                     const Knowledge& knowledge, InstanceSearch& search);
void check_instance(const InstanceRequest& request, const InstanceClaim& claim, Engine& engine,
                    const Knowledge& knowledge, InstanceModelCheck& result);

}  // namespace doppio::solve::finite

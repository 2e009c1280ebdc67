// A partial run: some steps with unknowns in their arguments, what each needs of the state, and who provides that.
#pragma once

#include "prove/invariant/actions.h"
#include "solve/narrowing.h"

namespace doppio::solve {

struct Plan {
  using Moment = std::uint8_t;  // An index into `calls`.
  static constexpr Moment kEnd = 0;
  static constexpr Moment kStart = 31;

  // A literal that the step at `from` makes true, and that stays so until the step at `to`.
  struct Link {
    Id literal;
    Moment from;
    Moment to;
  };

  Ids calls;                         // The first is no action, but the instance of the claim that is false in the end.
  std::vector<std::uint32_t> later;  // For each step, the set of those that come after it. It is transitive.
  std::vector<Link> links{};
  Solution open{};           // Its facts are the needs that have no link yet. It has no bindings.
  std::size_t failures = 0;  // How many of the plans that it refines were carried out in vain.

  [[nodiscard]] Moment size() const { return static_cast<Moment>(calls.size()); }
  [[nodiscard]] bool precedes(Moment first, Moment second) const {
    return first == kStart ? second != kStart : second != kStart && (later[first] >> second & 1U) != 0;
  }
  // False if that would close a cycle.
  bool order(Moment first, Moment second) {
    if (first == kStart) return true;
    if (first == second || second == kStart || precedes(second, first)) return false;
    const std::uint32_t added = later[second] | 1U << second;
    for (std::size_t step = 0; step < later.size(); ++step) {
      if (step == first || precedes(static_cast<Moment>(step), first)) later[step] |= added;
    }
    return true;
  }
};

// Gives the unknowns values and the steps an order, and runs them. Steps that the violation can do without are left
// out. Nothing, if no run that it tries breaks the claim. Each open need only says that an unknown names an
// observation.
std::optional<Counterexample> carry_out(const Plan& plan, Obligations& obligations, Actions& actions,
                                        Narrowing& narrowing, Normaliser& concrete);

}  // namespace doppio::solve

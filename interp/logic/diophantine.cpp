#include "logic/diophantine.h"

#include <cassert>
#include <map>

#include "support/budget.h"

namespace doppio::logic {

// Any solution can be reached from zero by adding one at a time on the side that is behind, so nothing else is tried.
// Vectors are visited in order of size, so one that lies above no known solution is minimal if it is a solution.
std::vector<Solution> minimal_solutions(std::span<const Summand> summands) {
  std::vector<Solution> basis;
  std::map<Solution, int> sums{{Solution(summands.size()), 0}};
  while (!sums.empty()) {
    std::map<Solution, int> next;
    for (const auto& [vector, sum] : sums) {
      for (std::size_t i = 0; i < summands.size(); ++i) {
        budget::poll();
        const auto [coefficient, is_at_most_one] = summands[i];
        assert(coefficient != 0);
        if ((sum > 0) == (coefficient > 0) || (is_at_most_one && vector[i] == 1)) continue;
        Solution larger = vector;
        ++larger[i];
        const auto is_below = [&](const Solution& known) {
          return std::ranges::equal(known, larger, std::less_equal());
        };
        if (std::ranges::any_of(basis, is_below)) continue;
        if (sum + coefficient == 0) {
          basis.push_back(std::move(larger));
        } else {
          next.emplace(std::move(larger), sum + coefficient);
        }
      }
    }
    sums = std::move(next);
  }
  return basis;
}

}  // namespace doppio::logic

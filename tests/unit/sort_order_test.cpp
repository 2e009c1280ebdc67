#include "term/sort_order.h"

#include <random>

#include "support/diagnostic.h"
#include "tests/support/catch.h"

namespace doppio::testing {
namespace {

bool reaches(std::span<const Subsort> edges, const Sort* from, const Sort* to) {
  return from == to || std::ranges::any_of(edges, [&](const Subsort& edge) {
           return edge.lower == from && reaches(edges, edge.upper, to);
         });
}

}  // namespace

TEST_CASE("the subsort order is reachability, and a cycle is refused") {
  const unsigned seed = GENERATE(range(0U, 50U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  std::array<Sort, 7> storage{};
  std::vector<const Sort*> sorts;
  for (const Sort& sort : storage) sorts.push_back(&sort);
  std::vector<Subsort> edges;
  for (int step = 0; step < 10; ++step) {
    const Subsort edge{sorts[random() % sorts.size()], sorts[random() % sorts.size()], {}};
    if (edge.lower == edge.upper) continue;
    const bool closes_cycle = reaches(edges, edge.upper, edge.lower);
    edges.push_back(edge);
    if (!closes_cycle) continue;
    CHECK_THROWS_AS(SortOrder(sorts, edges), Error);
    edges.pop_back();
  }
  const SortOrder order(sorts, edges);
  for (const Sort* a : sorts) {
    CHECK(order.leq(order.id(a), order.id(a->error_sort())));
    for (const Sort* b : sorts) CHECK(order.leq(order.id(a), order.id(b)) == reaches(edges, a, b));
  }
}

}  // namespace doppio::testing

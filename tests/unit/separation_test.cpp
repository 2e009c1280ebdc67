#include "prove/inference/separation.h"

#include <random>

#include "tests/support/catch.h"

namespace doppio::testing {
namespace {

using solve::infer::Clause;
using solve::infer::Row;

constexpr std::size_t kLiterals = 12;
constexpr std::size_t kSpacing = 37;  // So that they lie in several words.

Row row_of(unsigned mask) {
  Row row;
  for (std::size_t i = 0; i < kLiterals; ++i) {
    if (((mask >> i) & 1U) != 0) row.set(i * kSpacing);
  }
  return row;
}

}  // namespace

TEST_CASE("separation finds a clause of the least width that trying every subset finds") {
  const unsigned seed = GENERATE(range(0U, 200U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const auto draw = [&] {
    const auto first = random();
    return static_cast<unsigned>((first | random()) % (1U << kLiterals));
  };
  const unsigned bad = draw();
  std::vector<unsigned> good(random() % 40);
  for (unsigned& mask : good) mask = draw();

  std::size_t least = kLiterals + 1;
  for (unsigned subset = 0; subset < 1U << kLiterals; ++subset) {
    if ((subset & bad) == subset &&
        std::ranges::none_of(good, [&](unsigned mask) { return (subset & mask) == subset; }))
      least = std::min(least, static_cast<std::size_t>(std::popcount(subset)));
  }

  const auto breach = [&](const Clause& clause, const Row&) -> std::optional<Row> {
    for (const unsigned mask : good) {
      if (std::ranges::all_of(clause, [&](std::size_t literal) { return row_of(mask).test(literal); }))
        return row_of(mask);
    }
    return std::nullopt;
  };
  std::vector<Row> known;
  solve::infer::Separation separation(row_of(bad), known);
  for (std::size_t width = 0; width <= std::min(least, kLiterals); ++width) {
    std::int64_t work = 1'000'000;
    const std::optional<Clause> clause = separation.find(width, breach, work);
    REQUIRE(clause.has_value() == (width == least));
    if (!clause) continue;
    CHECK(clause->size() == least);
    CHECK_FALSE(breach(*clause, {}));
    CHECK(std::ranges::all_of(*clause, [&](std::size_t literal) { return row_of(bad).test(literal); }));
  }
}

}  // namespace doppio::testing

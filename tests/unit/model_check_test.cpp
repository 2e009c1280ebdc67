#include "tests/support/catch.h"
#include "tests/support/harness.h"
#include "tests/support/random_temporal.h"

namespace doppio::testing {

TEST_CASE("modelcheck agrees with the textbook tableau", "[temporal]") {
  const unsigned seed = GENERATE(range(0U, seed_count(90)));
  std::mt19937 random(seed);
  const RandomSystem system(random, seed % 3 != 0, seed % 3 == 2);
  const NamedSettings& engine = engine_configurations()[seed % 7 % engine_configurations().size()];
  CAPTURE(seed, engine.name, system.text());
  Harness harness(engine.settings);
  harness.run(system.text());
  for (unsigned round = 0; round < 12; ++round) {
    RandomFormula formula = RandomFormula::draw(random, 1 + random() % 4, round % 2 == 0);
    // Fairness shows in what happens again and again.
    if (round % 4 == 1) formula = {"[]", {{"<>", {RandomFormula::draw(random, random() % 3, true)}}}};
    const std::string output = harness.run("modelcheck in K : st(s0, all) |= " + formula.text() + " .");
    CAPTURE(output);
    REQUIRE(mentions(output, holds_by_tableau(system, formula) ? "verdict: proved" : "verdict: refuted"));
  }
  // The model checker relies on this: the fairness of rules never leaves a state without a fair path.
  REQUIRE(holds_by_tableau(system, {"E", {{"[]", {{"->", {{"a"}, {"a"}}}}}}}));
}

}  // namespace doppio::testing

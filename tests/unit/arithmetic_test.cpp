#include <fmt/format.h>
#include <gmpxx.h>

#include <random>

#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

// Near the edges of small integers, of 32-bit immediates, and of zero.
mpz_class edge_number(std::mt19937& random) {
  constexpr std::array kBits{0U, 1U, 3U, 29U, 30U, 31U, 32U, 60U, 61U, 62U, 64U, 90U};
  const mpz_class size = (mpz_class(1) << kBits[random() % kBits.size()]) + static_cast<int>(random() % 5) - 2;
  return random() % 2 == 0 ? size : mpz_class(-size);
}

}  // namespace

TEST_CASE("arithmetic in line agrees with GMP, for operands in variables and in constants") {
  const NamedSettings configuration = GENERATE(from_range(engine_configurations()));
  std::mt19937 random(7);
  for (unsigned round = 0; round < seed_count(40); ++round) {
    const mpz_class y = edge_number(random);
    if (y == 0) continue;
    std::string script =
        "mod! M { pr(INT) [T] op t : Int Int Int Int Int Int Bool Bool -> T  ops f g : Int NzInt -> T {strat: (1 2 0)} "
        " var X : Int  var Y : NzInt\n";
    for (const auto& [name, right] : {std::pair<std::string, std::string>{"f", "Y"}, {"g", y.get_str()}}) {
      script += fmt::format(
          "eq {0}(X, Y) = t(X + {1}, X - {1}, X * {1}, X quo {1}, X rem {1}, - X, X < {1}, X >= {1}) .\n", name, right);
    }
    script += "} select M .\n";
    std::vector<std::string> expected;
    for (int i = 0; i < 6; ++i) {
      const mpz_class x = edge_number(random);
      const auto text = [](const mpz_class& value) { return value.get_str(); };
      script += fmt::format("red f({0}, {1}) .  red g({0}, {1}) .\n", text(x), text(y));
      expected.insert(expected.end(), 2,
                      fmt::format("(t({},{},{},{},{},{},{},{})):T", text(x + y), text(x - y), text(x * y), text(x / y),
                                  text(x % y), text(-x), x < y, x >= y));
    }
    INFO(configuration.name << "\n" << script);
    CHECK(Harness(configuration.settings).results(script) == expected);
  }
}

TEST_CASE("fractions agree with GMP") {
  std::mt19937 random(11);
  Harness harness;
  harness.run("select RAT .");
  for (unsigned round = 0; round < seed_count(200); ++round) {
    std::array<mpq_class, 2> operands;
    for (mpq_class& operand : operands) {
      operand = mpq_class(edge_number(random), abs(edge_number(random)) + 1);
      operand.canonicalize();
    }
    const auto& [x, y] = operands;
    if (y == 0) continue;
    for (const auto& [op, value] : {std::pair<char, mpq_class>{'+', x + y}, {'-', x - y}, {'*', x * y}, {'/', x / y}}) {
      const std::string term = fmt::format("{} {} {}", x.get_str(), op, y.get_str());
      CAPTURE(term);
      CHECK(harness.results("red " + term + " .").at(0).starts_with("(" + value.get_str() + ")"));
    }
  }
}

}  // namespace doppio::testing

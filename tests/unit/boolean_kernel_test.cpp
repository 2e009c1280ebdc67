#include <fmt/format.h>

#include <random>
#include <set>

#include "term/expr_theory.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

// The slow twin: a set of monomials, each a bit set of atoms, multiplied out term by term.
using Polynomial = std::set<unsigned>;

struct Ring {
  unsigned forbidden;  // A monomial that a user's equation makes false; 0 for none.

  static Polynomial sum(Polynomial a, const Polynomial& b) {
    for (const unsigned monomial : b) {
      if (!a.insert(monomial).second) a.erase(monomial);
    }
    return a;
  }
  [[nodiscard]] Polynomial product(const Polynomial& a, const Polynomial& b) const {
    Polynomial result;
    for (const unsigned x : a) {
      for (const unsigned y : b) {
        if (forbidden == 0 || ((x | y) & forbidden) != forbidden) result = sum(result, {x | y});
      }
    }
    return result;
  }
};

std::pair<std::string, Polynomial> random_formula(std::mt19937& random, const Ring& ring, int depth) {
  if (depth == 0) {
    const unsigned leaf = random() % 8;
    if (leaf < 6) return {fmt::format("p({})", leaf), {1U << leaf}};
    return leaf == 6 ? std::pair("true", Polynomial{0}) : std::pair("false", Polynomial{});
  }
  const auto [left, a] = random_formula(random, ring, depth - 1);
  const auto [right, b] = random_formula(random, ring, static_cast<int>(random() % static_cast<unsigned>(depth)));
  const auto written = [&, &x = left, &y = right](std::string_view op) { return fmt::format("({} {} {})", x, op, y); };
  switch (random() % 6) {
    case 0: return {written("and"), ring.product(a, b)};
    case 1: return {written("xor"), Ring::sum(a, b)};
    case 2: return {written("or"), Ring::sum(ring.product(a, b), Ring::sum(a, b))};
    case 3: return {written("implies"), Ring::sum(ring.product(a, b), Ring::sum(a, {0}))};
    case 4: return {written("iff"), Ring::sum(a, Ring::sum(b, {0}))};
    default: return {"(not " + left + ")", Ring::sum(a, {0})};
  }
}

Polynomial polynomial_of(const Signature& signature, const Expr& result) {
  Polynomial polynomial;
  for (const Expr& monomial : flatten(signature, SymbolId::Xor, result)) {
    unsigned atoms = 0;
    for (const Expr& atom : flatten(signature, SymbolId::And, monomial))
      atoms |= atom.args().empty() ? 0 : 1U << std::stoi(atom.arg(0).value());
    if (signature.symbol_of(monomial) != SymbolId::False) REQUIRE(polynomial.insert(atoms).second);
  }
  return polynomial;
}

}  // namespace

TEST_CASE("the kernel gives the exclusive-or normal form, with and without a user's equation on `and`") {
  const NamedSettings configuration = GENERATE(from_range(engine_configurations()));
  const bool with_equation = GENERATE(false, true);
  Harness harness(configuration.settings);
  harness.run(fmt::format(R"(mod! M {{ pr(NAT) pred p : Nat  {}
    ops count one : Bool -> Nat {{strat: (1 0)}}
    eq count(false) = 0 .  eq count(A:Bool xor B:Bool) = count(A) + count(B) .  eq count(A:Bool) = 1 . }})",
                          with_equation ? "eq p(1) and p(4) = false ." : ""));
  const ModulePtr module = harness.module("M");
  for (unsigned seed = 0; seed < seed_count(60); ++seed) {
    std::mt19937 random(seed);
    const auto [text, expected] = random_formula(random, Ring{with_equation ? 0b10010U : 0U}, 6);
    INFO(configuration.name << ", seed " << seed << ": " << text);
    const auto reduce = [&](const std::string& term) {
      return harness.session.engine().reduce(*module, harness.parse(*module, term)).result;
    };
    CHECK(polynomial_of(module->signature(), reduce(text)) == expected);
    CHECK(reduce("count(" + text + ")").value() == std::to_string(expected.size()));
  }
}

}  // namespace doppio::testing

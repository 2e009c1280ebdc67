// The parts of the search for lemmas, held against plain rewriting and plain enumeration on random programs.
#include <fmt/format.h>

#include <random>

#include "solve/lemmas/discovery.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

using logic::Id;
using logic::Shape;

// Terms of the sort N. `leaves` may have calls in them.
std::string random_number(std::mt19937& random, const std::vector<std::string>& leaves,
                          const std::vector<std::string>& operators, unsigned depth) {
  const auto part = [&] { return random_number(random, leaves, operators, depth - 1); };
  const std::size_t choice = depth == 0 ? 0 : random() % 8;
  if (choice < 2) return leaves[random() % leaves.size()];
  const std::string first = part();
  if (choice < 4 || operators.empty()) return fmt::format("s({})", first);
  const std::string second = part();
  if (choice == 4) return fmt::format("(if zero({}) then {} else {} fi)", leaves[0], first, second);
  return fmt::format("{}({}, {})", operators[random() % operators.size()], first, second);
}

// Two functions by primitive recursion, which end, and a claim about them.
struct RandomProgram {
  explicit RandomProgram(unsigned seed) : random(seed) {
    std::string text = "mod! P { [N] op z : -> N {constr} op s : N -> N {constr} ops f g : N N -> N vars X Y : N\n";
    text += "pred zero : N eq zero(z) = true . eq zero(s(X)) = false .\n";
    std::vector<std::string> earlier;
    for (const std::string name : {"f", "g"}) {
      const std::string base = random_number(random, {"Y", "z"}, earlier, 1);
      const std::string call = name + (random() % 3 == 0 ? "(X, s(Y))" : "(X, Y)");
      const std::string step = random_number(random, {"Y", call, call, call}, earlier, 1);
      text += fmt::format("eq {0}(z, Y) = {1} . eq {0}(s(X), Y) = {2} .\n", name, base, step);
      earlier.push_back(name);
    }
    harness.run(text + "}");
    module = harness.module("P");
    bench.emplace(module, harness.session.engine());
    prover.emplace(*bench);
  }

  Id term(Shape variables) {
    const std::string text = random_number(random, {"x:N", "y:N", "z"}, {"f", "g"}, 2);
    return terms().intern(harness.parse(*module, text), variables);
  }
  Id claim() {
    const Id left = term(Shape::Unknown);
    return terms().same(left, term(Shape::Unknown));
  }
  Id reduce(Id closed) {
    const Expr result = harness.session.engine().reduce(*module, terms().to_expr(closed)).result;
    bench->reading.activate();
    return terms().intern(result, Shape::Unknown);
  }
  // All ways to give its unknowns the numbers up to 3.
  std::vector<Id> instances(Id general) {
    std::vector<Id> found{general};
    for (const Id unknown : terms().leaves(general, Shape::Unknown)) {
      for (const Id partial : std::exchange(found, {})) {
        for (const char* number : {"z", "s(z)", "s(s(z))", "s(s(s(z)))"})
          found.push_back(
              terms().replace(partial, {{unknown, terms().intern(harness.parse(*module, number), Shape::Unknown)}}));
      }
    }
    return found;
  }
  bool is_false(Id equation) {
    const logic::Ids sides = terms()[equation].args;
    return reduce(sides[0]) != reduce(sides[1]);
  }
  bool has_false_instance(Id equation) {
    return std::ranges::any_of(instances(equation), [&](Id instance) { return is_false(instance); });
  }
  logic::TermPool& terms() { return bench->reading.terms(); }

  std::mt19937 random;
  Harness harness;
  ModulePtr module;
  std::optional<solve::Bench> bench;
  std::optional<solve::Prover> prover;
};

}  // namespace

TEST_CASE("lazy reduction gives what the engine gives") {
  const unsigned seed = GENERATE(range(0U, seed_count(10)));
  CAPTURE(seed);
  RandomProgram program(seed);
  solve::LazyGraph graph(program.bench->reading);
  for (const Id instance : program.instances(program.term(Shape::Unknown))) {
    REQUIRE(graph.can_run(instance));
    solve::LazyGraph::Bindings none;
    const Id value = graph.value_of(graph.build(instance, none), 10'000, 1000, [](SortId) { return Id::None; });
    if (value == Id::None) continue;  // Some of these programs build towers of powers.
    CHECK(value == program.reduce(instance));
  }
}

TEST_CASE("narrowing finds a counterexample wherever enumeration does, and only real ones") {
  using Order = solve::LazyNarrowing::Order;
  const unsigned seed = GENERATE(range(0U, seed_count(10)));
  CAPTURE(seed);
  RandomProgram program(seed);
  solve::LazyNarrowing narrowing(*program.prover);
  for (int round = 0; round < 4; ++round) {
    const Id claim = program.claim();
    for (const Order order : {Order::BySize, Order::InDepth, Order::AtRandom}) {
      const bool is_found = narrowing.search(claim, order, 20'000, [&](const logic::Replacements& values) {
        CHECK(program.is_false(program.terms().replace(claim, values)));
        return true;
      });
      if (order == Order::BySize && !is_found) CHECK_FALSE(program.has_false_instance(claim));
    }
  }
}

TEST_CASE("the path order is a strict order, and stays so in every instance") {
  const unsigned seed = GENERATE(range(0U, seed_count(5)));
  CAPTURE(seed);
  RandomProgram program(seed);
  logic::TermPool& terms = program.terms();
  solve::PathOrder order(program.bench->reading);
  for (int round = 0; round < 30; ++round) {
    const Id a = program.term(Shape::Variable);
    const Id b = program.term(Shape::Variable);
    const Id c = program.term(Shape::Variable);
    if (!order.is_greater(a, b)) continue;
    CHECK_FALSE(order.is_greater(b, a));
    if (order.is_greater(b, c)) CHECK(order.is_greater(a, c));
    logic::Replacements values;
    for (const Id variable : terms.leaves(a, Shape::Variable))
      values.push_back({variable, program.term(Shape::Unknown)});
    CHECK(order.is_greater(terms.replace(a, values), terms.replace(b, values)));
  }
}

TEST_CASE("neither a claim nor a lemma that is proved on the way has a false instance") {
  std::size_t proved = 0;
  for (unsigned seed = 0; seed < seed_count(12); ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed);
    logic::TermPool& terms = program.terms();
    const solve::Problem problem{program.claim()};
    solve::Discovery discovery(*program.prover, problem);
    const bool is_proved = discovery.run(100'000).has_value();
    if (is_proved) CHECK_FALSE(program.has_false_instance(problem.goal));
    for (const solve::FoundLemma& lemma : program.prover->lemmas) {
      if (terms[lemma.formula].shape != Shape::Same) continue;
      ++proved;
      CHECK(lemma.judgement.sequent().hypotheses.empty());
      CHECK_FALSE(program.has_false_instance(terms.reshape(lemma.formula, Shape::Variable, Shape::Unknown)));
    }
  }
  CHECK(proved > 0);
}

}  // namespace doppio::testing

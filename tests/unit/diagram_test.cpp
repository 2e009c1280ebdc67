// The deductive methods against the textbook tableau, on finite systems where it knows the answer.
#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/harness.h"
#include "tests/support/random_temporal.h"

namespace doppio::testing {
namespace {

// A diagram that is drawn from the true steps between groups of states, with mistakes: edges are forgotten, and
// rules are called helpful and ranks given with no regard for whether that is so.
std::string draw_clauses(std::mt19937& random, const RandomSystem& system, bool has_terminal, bool has_helpful) {
  std::vector<unsigned> group(system.states);
  std::string text;
  for (unsigned state = 0; state < system.states; ++state) {
    const bool is_goal = has_terminal && (system.truths[state] & 2) != 0;
    group[state] = is_goal ? system.states : random() % 4 == 0 ? random() % system.states : state;
  }
  for (unsigned node = 0; node <= system.states; ++node) {
    std::string assertion = "false";
    for (unsigned state = 0; state < system.states; ++state)
      assertion += group[state] == node ? fmt::format(" \\/ at(S, s{})", state) : "";
    if (node == system.states ? has_terminal : contains(group, node))
      text += fmt::format("{} n{} : {} .\n", node == system.states ? "terminal" : "node", node, assertion);
  }
  auto helpful = random();
  helpful |= random();
  for (const RandomSystem::Edge& edge : system.edges) {
    if (group[edge.from] == system.states || random() % 25 == 0) continue;
    const RandomSystem::Label& label = system.labels[edge.label];
    const bool helps = has_helpful && label.mark != RandomSystem::Mark::None &&
                       (helpful >> (3 * group[edge.from] + edge.label) & 1) != 0;
    text += fmt::format("{} [t{}{}]: n{} => n{} .\n",
                        !helps                                   ? "single"
                        : label.mark == RandomSystem::Mark::Just ? "double"
                                                                 : "solid",
                        edge.label, helps && label.per_process ? fmt::format("({})", edge.process) : "",
                        group[edge.from], group[edge.to]);
  }
  return text + (has_helpful && random() % 2 == 0 ? "rank : height(S) .\n" : "");
}

std::string with_heights(std::mt19937& random, const RandomSystem& system) {
  std::string text = system.text() + "mod! L { pr(K) op height : State -> Nat\n";
  for (unsigned state = 0; state < system.states; ++state)
    text += fmt::format("eq height(st(s{}, PS:Soup)) = {} .\n", state, random() % 3);
  return text + "}\nselect L .\n";
}

// The start is a condition, which makes every method deductive.
std::string claim_of(const RandomFormula& formula) { return "S:State == st(s0, all) |= " + formula.text() + " ."; }

}  // namespace

TEST_CASE("no diagram is accepted for a formula that does not hold", "[temporal]") {
  const RandomFormula a{"a"};
  const RandomFormula b{"b"};
  HashMap<std::string, unsigned> accepted;
  unsigned false_claims = 0;
  for (unsigned seed = 0; seed < seed_count(50); ++seed) {
    std::mt19937 random(seed);
    const RandomSystem system(random, true, seed % 4 == 0);
    Harness harness;
    harness.run(with_heights(random, system));
    const auto attempt = [&](const std::string& kind, const RandomFormula& formula, const std::string& clauses) {
      const std::string diagram =
          fmt::format("diagram {0} {0}-{1} {{ claim {2}\n{3} }}", kind, seed, claim_of(formula), clauses);
      const std::string output = harness.run(diagram);
      CAPTURE(seed, system.text(), diagram, output);
      const bool holds = holds_by_tableau(system, formula);
      REQUIRE_FALSE(mentions(output, holds ? "verdict: refuted" : "verdict: proved"));
      accepted[kind] += mentions(output, "verdict: proved") ? 1 : 0;
      false_claims += holds ? 0 : 1;
    };
    const RandomFormula response{"[]", {{"->", {a, {"<>", {b}}}}}};
    attempt("invariance", {"[]", {{"\\/", {a, b}}}}, draw_clauses(random, system, false, false));
    attempt("rank", response, draw_clauses(random, system, true, true));
    attempt("generalised", RandomFormula::draw(random, 1 + random() % 3, false),
            draw_clauses(random, system, false, true));
    attempt("modular", {"[]", {{"<>", {b}}}},
            fmt::format("use generalised-{} .\n", seed) + draw_clauses(random, system, false, true));
    attempt("fairness", response, "split all => p q r : a, b . rank : height(S) .");
  }
  for (const std::string kind : {"invariance", "rank", "generalised", "modular", "fairness"}) {
    CAPTURE(kind);
    CHECK(accepted[kind] > 0);
  }
  CHECK(false_claims > 0);
}

TEST_CASE("deductive model checking decides finite systems", "[temporal]") {
  const unsigned seed = GENERATE(range(0U, seed_count(40)));
  std::mt19937 random(seed);
  const bool has_processes = seed % 4 == 0;
  const RandomSystem system(random, true, has_processes);
  Harness harness;
  harness.run(system.text() + "select K .");
  for (unsigned round = 0; round < 4; ++round) {
    RandomFormula formula = RandomFormula::draw(random, 1 + random() % 3, false);
    if (round == 0) formula = {"[]", {{"<>", {RandomFormula::draw(random, random() % 2, false)}}}};
    const std::string output = harness.run("modelcheck " + claim_of(formula));
    CAPTURE(seed, system.text(), output);
    // It follows the fairness only of the processes that the formula names, and these name none.
    const bool may_give_up = has_processes && mentions(output, "verdict: unknown");
    REQUIRE(mentions(output, !holds_by_tableau(system, formula) ? "verdict: refuted"
                             : may_give_up                      ? "verdict: unknown"
                                                                : "verdict: proved"));
  }
}

}  // namespace doppio::testing

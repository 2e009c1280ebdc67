#include <fmt/format.h>

#include <random>

#include "tests/support/catch.h"
#include "tests/support/harness.h"
#include "tests/support/slow_rewriter.h"
#include "tests/support/state_collector.h"

namespace doppio::testing {
namespace {

constexpr std::string_view kSignature = R"(
  [E < S] ops a b c : -> E  ops nil z u : -> S  op f : S S -> E  op g : S -> S
  op _;_ : S S -> S {assoc}  op _:+_ : S S -> S {assoc id: nil}
  op _&_ : S S -> S {assoc comm}  op _+_ : S S -> S {assoc comm id: z}
  op _^_ : S S -> S {comm}  op _#_ : S S -> S {id: u}  op _%_ : S S -> S {comm id: u}
  vars X Y : E  vars P Q : S
)";

class RandomTerms {
 public:
  explicit RandomTerms(unsigned seed) : random_(seed) {
    constexpr std::array kOperators{";", ":+", "&", "+", "^", "#", "%"};
    for (std::string& op : operators_) op = kOperators[random_() % kOperators.size()];
  }

  std::string term(int depth, bool pattern) {
    constexpr std::array kLeaves{"a", "b", "a", "c", "X", "Y", "P", "Q", "P", "X"};
    if (depth == 0) return kLeaves[random_() % (pattern ? kLeaves.size() : 4)];
    const std::string left = term(static_cast<int>(random_() % static_cast<unsigned>(depth)), pattern);
    const std::string right = term(depth - 1, pattern);
    if (random_() % 8 == 0) return fmt::format("f({}, {})", left, right);
    return fmt::format("({} {} {})", left, operators_[random_() % 4 == 0], right);
  }

  // An instance of the pattern, so that there is often a match.
  std::string instance(const std::string& pattern) {
    const std::map<char, std::string> values{
        {'X', term(0, false)}, {'Y', term(0, false)}, {'P', term(1, false)}, {'Q', term(0, false)}};
    std::string text;
    for (const char letter : pattern) text += values.contains(letter) ? values.at(letter) : std::string(1, letter);
    return text;
  }

 private:
  std::mt19937 random_;
  std::array<std::string, 2> operators_;
};

}  // namespace

// The compiled plans are seen through a transition that has one successor for each match.
TEST_CASE("the general matcher and the compiled plans find exactly the matches that brute force finds") {
  const unsigned seed = GENERATE(range(0U, seed_count(300)));
  RandomTerms random(seed);
  const std::string pattern = random.term(2 + static_cast<int>(seed % 4 == 0), true);
  std::string tuple;
  for (const char name : std::string_view("XYPQ"))
    tuple += fmt::format("{}{}", tuple.empty() ? "" : ", ", contains(pattern, name) ? name : 'a');
  Harness harness({.native = seed % 2 == 0, .eager_tiers = true, .collect_always = seed % 3 == 0});
  REQUIRE(harness
              .results(fmt::format(
                  "mod! M {{ {} [T] op start : S -> T  op seen : S S S S -> T trans start({}) => seen({}) . }}",
                  kSignature, pattern, tuple))
              .empty());
  const ModulePtr module = harness.module("M");
  const SlowRewriter slow(*module);
  for (const std::string& subject : {random.instance(pattern), random.term(2, false)}) {
    if (std::ranges::count(subject, '(') > 4 || std::ranges::count(pattern, '(') > 3)
      continue;  // The twin is exponential.
    CAPTURE(seed, pattern, subject);
    const std::set<TreeBindings> expected =
        slow.matches(slow.tree(harness.parse(*module, pattern)), slow.tree(harness.parse(*module, subject)));
    std::set<TreeBindings> found;
    harness.session.engine().match(*module, harness.parse(*module, pattern), harness.parse(*module, subject),
                                   [&](const Substitution& match) {
                                     TreeBindings bindings;
                                     for (const Binding& binding : match)
                                       bindings[binding.variable.name().str()] = slow.tree(binding.value);
                                     found.insert(bindings);
                                     return false;
                                   });
    CHECK(found == expected);

    StateCollector successors(harness);

    harness.session.engine().reduce(*module, harness.parse(*module, fmt::format("start({}) =(*,1)=>+ R:T", subject)));
    std::set<Tree> compiled;
    for (const Expr& state : successors.states) compiled.insert(slow.tree(state));
    CHECK(compiled == slow.successors(slow.tree(harness.parse(*module, "start(" + subject + ")"))));
  }
}

}  // namespace doppio::testing

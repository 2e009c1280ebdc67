// The compiled plans for sequences, on subjects that are too long for the brute force of `matcher_test.cpp`.
#include <fmt/format.h>

#include <random>

#include "syntax/printer.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

std::string random_word(std::mt19937& random, std::span<const char* const> letters, std::size_t length) {
  std::string word;
  for (std::size_t i = 0; i < length; ++i)
    word += fmt::format("{}{}", i == 0 ? "" : " ; ", letters[random() % letters.size()]);
  return word;
}

}  // namespace

TEST_CASE("a plan for a sequence takes the first match that the general matcher finds") {
  constexpr std::array kParts{"A", "B", "C", "D", "N", "A", "X", "Y", "X", "a", "b", "c", "f(X)"};
  constexpr std::array kLetters{"a", "a", "b", "b", "f(a)", "f(b)", "c"};
  const unsigned seed = GENERATE(range(0U, seed_count(200)));
  std::mt19937 random(seed);
  const std::string pattern = fmt::format("P ; {} ; Q", random_word(random, kParts, 1 + random() % 5));
  std::string tuple = "P";
  for (const char name : std::string_view("ABCDNXY"))
    tuple += contains(pattern, name) ? fmt::format(", {}", name) : ", a";
  const std::string_view identity = seed % 4 == 0 ? "" : " id: nil";
  Harness harness({.native = seed % 2 == 0, .eager_tiers = seed % 5 != 0, .collect_always = seed % 3 == 0});
  REQUIRE(harness
              .results(fmt::format(R"(mod! M {{ [E < Ne < L] [T] ops a b c : -> E  op f : E -> E  op nil : -> L
    op _;_ : L L -> L {{assoc{0}}}  op _;_ : Ne Ne -> Ne {{assoc{0}}}
    op seen : L L L L L L L L -> T  op first : L -> T {{strat: (1 0)}}  op none : -> T
    vars A B C D P Q : L  var N : Ne  vars X Y : E
    eq first({1}) = seen({2}) .  eq first(A) = none . }})",
                                   identity, pattern, tuple))
              .empty());
  const ModulePtr module = harness.module("M");
  Engine& engine = harness.session.engine();
  for (const std::size_t length : {2, 5, 9, 14, std::ranges::count_if(pattern, isupper) > 5 ? 11 : 45}) {
    const std::string subject = random_word(random, std::span(kLetters).first(5 + random() % 3), length);
    CAPTURE(seed, pattern, subject);
    Expr expected = harness.parse(*module, "none");
    engine.match(*module, harness.parse(*module, pattern), harness.parse(*module, subject),
                 [&](const Substitution& match) {
                   expected = substitute(harness.parse(*module, "seen(" + tuple + ")"), match);
                   return true;
                 });
    const Expr found = engine.reduce(*module, harness.parse(*module, "first(" + subject + ")")).result;
    CHECK(Printer(*module).term(found) == Printer(*module).term(expected));
  }
}

TEST_CASE("a rule on parts of a word leaves none that it applies to") {
  constexpr auto kRules = std::to_array<std::pair<const char*, const char*>>({{"X ; A ; X", "X ; A"},
                                                                              {"A ; a ; b ; B", "A ; B"},
                                                                              {"a ; A ; b", "A ; c"},
                                                                              {"X ; A ; X ; A", "X ; A"},
                                                                              {"A ; X ; B ; c ; X", "A ; B"},
                                                                              {"a ; b ; A ; c", "A"}});
  constexpr std::array kLetters{"a", "b", "c", "d", "e"};
  const unsigned seed = GENERATE(range(0U, seed_count(60)));
  std::mt19937 random(seed);
  const auto [lhs, rhs] = kRules[seed % kRules.size()];
  const bool has_identity = random() % 2 == 0;
  Harness harness({.native = seed % 5 != 0, .eager_tiers = true});
  REQUIRE(
      harness
          .results(fmt::format("mod! M {{ [E < L] ops a b c d e : -> E  op nil : -> L  op _;_ : L L -> L {{assoc{}}} "
                               "vars A B P Q : L  var X : E  eq {} = {} . }}",
                               has_identity ? " id: nil" : "", lhs, rhs))
          .empty());
  const ModulePtr module = harness.module("M");
  std::string word = random_word(random, kLetters, 3);
  for (int i = 0; i < 4; ++i) {
    const std::string more = random_word(random, kLetters, 1 + random() % 4);
    word = fmt::format("({}) ; ({})", i % 2 == 0 ? word : more, i % 2 == 0 ? more : word);
  }
  const Expr result = harness.session.engine().reduce(*module, harness.parse(*module, word)).result;
  CAPTURE(seed, lhs, word, Printer(*module).term(result));
  for (const std::string_view form : {"{}", "P ; {}", "{} ; Q", "P ; {} ; Q"}) {
    bool applies = false;
    harness.session.engine().match(*module, harness.parse(*module, fmt::format(fmt::runtime(form), lhs)), result,
                                   [&](const Substitution& /*match*/) { return applies = true; });
    CHECK_FALSE(applies);
  }
}

TEST_CASE("a long match goes on in native code, with the same result") {
  const bool native = GENERATE(true, false);
  const auto results = Harness({.native = native}).results(R"(mod! M { pr(NAT) [Nat < L S] [E < G]
    op nil : -> L  op _;_ : L L -> L {assoc id: nil}  op _&_ : S S -> S {assoc comm}  op __ : G G -> G {assoc comm}
    op e : Nat Nat -> E  op n : Nat S -> E  op up : Nat -> L  op graph : Nat -> G  op pair : L -> L  op meet : G -> Nat
    vars X Y Z : Nat  var K : NzNat  vars A B C : L
    eq up(0) = nil .  eq up(K) = up(p K) ; K .
    ceq pair(A ; X ; B ; Y ; C) = X ; Y if X * Y == 89 * 97 .
    eq graph(0) = n(777, 1 & 190 & 301) .  eq graph(K) = e(K, 2 * K) n(K, 1 & (2 * K + 1)) graph(p K) .
    eq meet(e(X, Y) n(Z, Y & R:S) O:G) = 1000 * X + Z . }
    red in M : pair(up(100)) .  red in M : meet(graph(100)) .)");
  CHECK(results == std::vector<std::string>{"(89 ; 97):L", "(95777):NzNat"});
}

}  // namespace doppio::testing

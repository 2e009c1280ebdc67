// The unifier against its slow twin, which tries ground values for the variables one after another.
#include "logic/unifier.h"

#include <fmt/format.h>

#include <random>

#include "syntax/printer.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"
#include "tests/support/slow_rewriter.h"

namespace doppio::testing {
namespace {

using logic::Id;
using logic::Replacements;
using logic::Shape;
using logic::Unifiers;

// A module M, and a pool for its terms.
class Theory {
 public:
  explicit Theory(const std::string& declarations)
      : module_(define(declarations)), terms(module_->signature(), {}), slow_(*module_) {}

  Id term(const std::string& text) { return terms.intern(harness_.parse(*module_, text), Shape::Variable); }
  Unifiers unify(const std::string& a, const std::string& b) {
    const Id left = term(a);
    return logic::unify(terms, left, term(b));
  }
  [[nodiscard]] std::string text(Id id) const { return Printer(*module_).term(terms.to_expr(id)); }
  [[nodiscard]] std::string text(const Replacements& replacements) const {
    std::string all;
    for (const auto& [from, to] : replacements)
      all += fmt::format("{}{} = {}", all.empty() ? "" : ", ", terms[from].leaf.name().view(), text(to));
    return all;
  }
  // The unifiers, which must be a complete set.
  std::vector<std::string> solutions(const std::string& a, const std::string& b) {
    const Unifiers unifiers = unify(a, b);
    CHECK(unifiers.is_complete);
    std::vector<std::string> texts;
    for (const Replacements& unifier : unifiers.all) texts.push_back(text(unifier));
    std::ranges::sort(texts);
    return texts;
  }

  // By the slow matcher. `ground` binds every variable of the problem.
  bool is_instance(const Replacements& ground, const Replacements& unifier) {
    std::set<TreeBindings> ways{{}};
    for (const auto& [variable, value] : ground) {
      const Tree pattern = slow_.tree(terms.to_expr(terms.replace(variable, unifier)));
      std::set<TreeBindings> extended;
      for (const TreeBindings& way : ways)
        extended.merge(slow_.matches(pattern, slow_.tree(terms.to_expr(value)), way));
      ways = std::move(extended);
    }
    return !ways.empty();
  }

 private:
  ModulePtr define(const std::string& declarations) {
    const std::string output = harness_.run("mod! M {\n" + declarations + "\n}");
    CAPTURE(output);
    REQUIRE_FALSE(mentions(output, "error"));
    return harness_.module("M");
  }

  Harness harness_;
  ModulePtr module_;

 public:
  logic::TermPool terms;

 private:
  SlowRewriter slow_;
};

constexpr std::array kLaws{"",      "comm",         "id: {}",     "comm id: {}",
                           "assoc", "assoc id: {}", "assoc comm", "assoc comm id: {}"};

// The ranks of `_+_`, in which `@` stands for its laws.
constexpr std::array kRanks{"op _+_ : S S -> S @",
                            "op _+_ : S S -> S @ op _+_ : N N -> N @",
                            "op _+_ : S S -> S @ op _+_ : N N -> N @ op _+_ : N S -> N @ op _+_ : S N -> N @",
                            "op _+_ : S S -> S @ op _+_ : T T -> T @",
                            "op _+_ : E S -> S @",
                            "op _+_ : S S -> S @ op _+_ : E S -> N @",
                            "op _+_ : S S -> N @"};

class RandomProblems {
 public:
  // A and B meet in both C and D. The seeds go through every pair of laws and ranks for `_+_`.
  explicit RandomProblems(unsigned seed) : random_(seed) {
    const std::string laws = fmt::format(fmt::runtime(kLaws[seed % kLaws.size()]), "nil");
    const char* identity = pick(std::array{"nil", "c", "(g(c))"});
    declarations = fmt::format(
        "[C D < A B < E < N < S < T] op c : -> C op d : -> D op a : -> A op nil : -> S op t : -> T\n"
        "op g : T -> E op h : T -> T op h : A -> B op h : C -> C op k : T T -> E\n"
        "op _*_ : S S -> S {{{}}}\n",
        fmt::format(fmt::runtime(pick(kLaws)), identity));
    for (const char letter : std::string_view(kRanks[seed / kLaws.size() % kRanks.size()]))
      declarations += letter == '@' ? "{" + laws + "}" : std::string{letter};
  }

  std::vector<std::string> variables() {
    constexpr std::array kSorts{"A", "B", "E", "E", "N", "N", "S", "S", "S", "S", "T", "?S"};
    std::vector<std::string> drawn;
    for (const char* name : {"W", "X", "Y", "Z"}) drawn.push_back(fmt::format("{}:{}", name, pick(kSorts)));
    return drawn;
  }

  std::string term(unsigned most_leaves, const std::vector<std::string>& variables) {
    return term_with(1 + draw(most_leaves), variables);
  }

  unsigned draw(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }

  std::string declarations;

 private:
  template <class Range>
  typename Range::value_type pick(const Range& range) {
    return range[draw(range.size())];
  }

  std::string term_with(unsigned leaves, const std::vector<std::string>& variables) {
    if (draw(10) == 0) {
      const char* name = pick(std::array{"g", "h"});
      return fmt::format("{}({})", name, term_with(leaves, variables));
    }
    if (leaves == 1) return variables.empty() || draw(5) == 0 ? pick(kConstants) : pick(variables);
    const unsigned on_left = 1 + draw(leaves - 1);
    const std::string left = term_with(on_left, variables);
    const std::string right = term_with(leaves - on_left, variables);
    constexpr std::array kForms{"({} + {})", "({} + {})", "({} + {})", "({} + {})", "({} * {})", "k({}, {})"};
    return fmt::format(fmt::runtime(pick(kForms)), left, right);
  }

  static constexpr std::array kConstants{"c", "c", "c", "d", "a", "nil", "t"};
  std::mt19937 random_;
};

void require_sound(Theory& theory, Id a, Id b, const std::vector<Id>& variables, const Replacements& unifier) {
  logic::TermPool& terms = theory.terms;
  CAPTURE(theory.text(unifier));
  REQUIRE(terms.replace(a, unifier) == terms.replace(b, unifier));
  for (const auto& [variable, value] : unifier) {
    REQUIRE(contains(variables, variable));
    REQUIRE(terms.sorts().leq(terms[value].sort, terms[variable].sort));
    REQUIRE(terms.replace(value, unifier) == value);
  }
}

// Extends `ground` to each of `variables` in every well-sorted way.
void for_each_assignment(const logic::TermPool& terms, const std::vector<Id>& variables, const std::vector<Id>& values,
                         Replacements& ground, FunctionRef<void()> visit) {
  if (ground.size() == variables.size()) return visit();
  const Id variable = variables[ground.size()];
  for (const Id value : values) {
    if (!terms.sorts().leq(terms[value].sort, terms[variable].sort)) continue;
    ground.push_back({variable, value});
    for_each_assignment(terms, variables, values, ground, visit);
    ground.pop_back();
  }
}

bool has_lists(const logic::TermPool& terms, Id term) {
  const logic::Node& node = terms[term];
  if (node.shape == Shape::Application && terms.is_assoc(node.symbol) && !terms.is_comm(node.symbol)) return true;
  return std::ranges::any_of(node.args, [&](Id arg) { return has_lists(terms, arg); });
}

// Returns the number of ground unifiers that it checked.
unsigned compare_with_twin(Theory& theory, Id a, Id b, std::vector<Id> values, bool has_uneven_ranks) {
  logic::TermPool& terms = theory.terms;
  const Id both = terms.make(Shape::And, {a, b});
  const std::vector<Id> variables = terms.leaves(both, Shape::Variable);
  terms.collect(
      both, [&](Id part) { return terms[part].is_ground(); }, values);
  const Unifiers unifiers = logic::unify(terms, a, b);
  std::string found;
  for (const Replacements& unifier : unifiers.all) {
    require_sound(theory, a, b, variables, unifier);
    found += theory.text(unifier) + "\n";
  }
  CAPTURE(found);
  if (!unifiers.is_complete) {
    REQUIRE((has_lists(terms, both) || has_uneven_ranks));
    return 0;
  }
  unsigned checked = 0;
  Replacements ground;
  for_each_assignment(terms, variables, values, ground, [&] {
    if (terms.replace(a, ground) != terms.replace(b, ground)) return;
    ++checked;
    const auto covers = [&](const Replacements& unifier) { return theory.is_instance(ground, unifier); };
    if (std::ranges::none_of(unifiers.all, covers)) FAIL("missed: " << theory.text(ground));
  });
  return checked;
}

unsigned check_random_problems(unsigned seed) {
  RandomProblems random(seed);
  CAPTURE(seed, random.declarations);
  Theory theory(random.declarations);
  const bool has_uneven_ranks = mentions(random.declarations, "E S -> N {assoc");
  unsigned checked = 0;
  for (int round = 0; round < 40; ++round) {
    const std::vector<std::string> variables = random.variables();
    const std::string a = random.term(4, variables);
    const std::string b = random.term(3, variables);
    CAPTURE(a, b);
    std::vector<Id> values;
    for (const char* value : {"c", "d", "nil", "g(c)", "c + c", "c + d", "c + (c + d)"})
      add_unique(values, theory.term(value));
    for (int more = 0; more < 3; ++more) add_unique(values, theory.term(random.term(3, {})));
    const Id left = theory.term(a);
    checked += compare_with_twin(theory, left, theory.term(b), values, has_uneven_ranks);
  }
  return checked;
}

using Texts = std::vector<std::string>;

constexpr const char* kCollections = R"(
  [Elt < Bag List] ops a b : -> Elt
  op none : -> Bag  op __ : Bag Bag -> Bag {assoc comm id: none}
  op nil : -> List  op _;_ : List List -> List {assoc id: nil}
  op _+_ : Bag Bag -> Bag {assoc comm}
  op f : Bag -> Elt  op p : Bag -> Bool
  vars E F : Elt  vars S T U V : Bag  vars L K : List
)";

}  // namespace

TEST_CASE("each unifier is one, and each ground unifier is an instance of one", "[unifier]") {
  const unsigned seeds = seed_count(2 * kLaws.size() * kRanks.size());
  unsigned checked = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) checked += check_random_problems(seed);
  CHECK(checked > 10 * seeds);
}

TEST_CASE("bags have few unifiers", "[unifier]") {
  Theory theory(kCollections);
  CHECK(theory.solutions("E S", "F T") == Texts{"F = E, T = S", "S = F S'1:Bag, T = E S'1:Bag"});
  CHECK(theory.solutions("E S", "none").empty());
  CHECK(theory.solutions("E S", "a") == Texts{"E = a, S = none"});
  CHECK(theory.solutions("E F G:Elt S", "H:Elt I:Elt J:Elt T").size() == 34);
  CHECK(theory.solutions("S T", "U V").size() == 1);
  CHECK(theory.solutions("S + T", "U + V").size() == 7);
  CHECK(theory.solutions("S + S + S", "T + U").size() == 13);
  CHECK(theory.solutions("S", "S T") == Texts{"T = none"});
  CHECK(theory.solutions("S", "f(S) T").empty());
}

TEST_CASE("lists have a complete set unless a variable recurs", "[unifier]") {
  Theory theory(kCollections);
  CHECK(theory.solutions("a ; L", "K ; b") == Texts{"L = L'1:List ; b, K = a ; L'1:List"});
  CHECK(theory.solutions("E ; L ; E", "a ; K ; b").empty());
  CHECK(theory.solutions("E ; L", "K ; F").size() == 2);
  CHECK_FALSE(theory.unify("a ; L", "L ; a").is_complete);
}

TEST_CASE("variables meet in each maximal common subsort", "[unifier]") {
  Theory theory("[Z < C D < A B < T] [O] op h : T -> T op h : C -> C op p : *Cosmos* -> Bool");
  CHECK(theory.solutions("X:A", "Y:B") == Texts{"X = X'1:C, Y = X'1:C", "X = X'1:D, Y = X'1:D"});
  CHECK(theory.solutions("X:A", "h(Y:T)") == Texts{"X = h(X'1:C), Y = X'1:C"});
  CHECK(theory.solutions("X:D", "h(Y:T)").empty());
  CHECK(theory.solutions("X:A", "Y:O").empty());
  CHECK(theory.solutions("p(X:*Cosmos*)", "p(Y:O)") == Texts{"X = Y:O"});
}

TEST_CASE("ranks that disagree with associativity give no complete set", "[unifier]") {
  const std::string lists = "[E < N < S] op _+_ : S S -> S {assoc} ";
  CHECK_FALSE(Theory(lists + "op _+_ : E S -> N {assoc}").unify("X:N", "Y:S + Z:S").is_complete);
  CHECK(Theory(lists + "op _+_ : N S -> N {assoc}").solutions("X:N", "Y:S + Z:S").size() == 1);
}

TEST_CASE("a new variable has a name that the problem lacks", "[unifier]") {
  Theory theory(kCollections);
  CHECK(theory.solutions("a S", "b S'1:Bag") == Texts{"S = b S'2:Bag, S'1 = a S'2:Bag"});
}

TEST_CASE("equality is commutative, and negations cancel", "[unifier]") {
  Theory theory(kCollections);
  CHECK(theory.solutions("E = a", "b = F") == Texts{"E = b, F = a"});
  CHECK(theory.solutions("not P:Bool", "p(S)") == Texts{"P = not p(S)"});
  CHECK(theory.solutions("not P:Bool", "true") == Texts{"P = false"});
  CHECK(theory.solutions("not P:Bool", "P:Bool").empty());
}

TEST_CASE("an operator has its lower namesake's laws on the lower sorts", "[unifier]") {
  Theory theory("[N < S] ops a b : -> N op _+_ : N N -> N {comm} op _+_ : S S -> S");
  CHECK(theory.solutions("X:S + a", "a + b") == Texts{"X = b"});
  CHECK(theory.solutions("X:S + a", "Y:S + b") == Texts{"X = b, Y = a"});
}

}  // namespace doppio::testing

// The algorithms of `logic`, each beside its slow twin.
#include <fmt/format.h>

#include <random>

#include "logic/size_change.h"
#include "solve/normaliser.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

using logic::Id;
using logic::Shape;
using logic::SizeChange;

// Whether some thread through `cycle`, repeated as often as there are parameters and more, comes back smaller.
bool has_descending_thread(const std::vector<const SizeChange*>& cycle, std::uint8_t parameters) {
  for (std::uint8_t start = 0; start < parameters; ++start) {
    std::vector<std::pair<std::uint8_t, bool>> threads{{start, false}};
    for (std::uint8_t turn = 0; turn < 2 * parameters; ++turn) {
      for (const SizeChange* call : cycle) {
        for (const auto& [at, has_shrunk] : std::exchange(threads, {})) {
          for (const SizeChange::Arc& arc : call->arcs) {
            if (arc.from == at) add_unique(threads, std::pair(arc.to, has_shrunk || arc.is_strict));
          }
        }
      }
      if (contains(threads, std::pair(start, true))) return true;
    }
  }
  return false;
}

bool every_short_cycle_descends(const std::vector<SizeChange>& calls, std::vector<const SizeChange*>& path) {
  if (!path.empty() && path.back()->callee == path[0]->caller && !has_descending_thread(path, 2)) return false;
  return path.size() == 6 || std::ranges::all_of(calls, [&](const SizeChange& next) {
           if (!path.empty() && path.back()->callee != next.caller) return true;
           path.push_back(&next);
           const bool descends = every_short_cycle_descends(calls, path);
           path.pop_back();
           return descends;
         });
}

constexpr const char* kSignature = R"(
  [Zero Pos < N] [N < Bag] [Item < List] [Ring]
  op z : -> Zero {constr}  op n : N -> Pos {constr}
  op none : -> Bag {constr}  op _;_ : Bag Bag -> Bag {constr assoc comm id: none}
  ops a b : -> Item {constr}  op nil : -> List {constr}  op _:_ : List List -> List {constr assoc id: nil}
  op o : -> Ring {constr}  op r : Ring -> Ring {constr}  eq r(r(o)) = o .
)";

// A term of the sort, in which a variable may occur twice.
std::string random_term(std::mt19937& random, const std::string& sort, unsigned depth, char prefix) {
  const auto part = [&](const char* of) { return random_term(random, of, depth - 1, prefix); };
  const auto variable = [&](const std::string& of) { return fmt::format("{}{}{}:{}", prefix, of, random() % 2, of); };
  if (depth == 0 || random() % 4 == 0) return variable(sort == "N" && random() % 3 == 0 ? "Pos" : sort);
  const unsigned choice = random() % 4;
  if (sort == "N") return choice == 0 ? "z" : fmt::format("n({})", part("N"));
  if (sort == "Item") return choice < 2 ? "a" : "b";
  if (sort == "Ring") return choice == 0 ? "o" : fmt::format("r({})", part("Ring"));
  if (sort == "Bag")
    return choice == 0 ? "none" : choice == 1 ? part("N") : fmt::format("({} ; {})", part("N"), part("Bag"));
  return choice == 0   ? "nil"
         : choice == 1 ? fmt::format("({} : {})", part("List"), part("Item"))
                       : fmt::format("({} : {})", part("Item"), part("List"));
}

}  // namespace

TEST_CASE("the size-change test agrees with following threads round every short cycle") {
  std::size_t passed = 0;
  const unsigned seeds = seed_count(300);
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<SizeChange> calls(1 + random() % 3);
    for (SizeChange& call : calls) {
      call = {static_cast<SymbolId>(random() % 2), static_cast<SymbolId>(random() % 2), {}};
      for (std::uint8_t arc = 0; arc < 4; ++arc) {
        if (random() % 2 == 0)
          call.arcs.push_back(
              {static_cast<std::uint8_t>(arc / 2), static_cast<std::uint8_t>(arc % 2), random() % 2 == 0});
      }
    }
    std::vector<const SizeChange*> path;
    const bool descends = logic::descends_for_ever(calls);
    REQUIRE(descends == every_short_cycle_descends(calls, path));
    passed += descends ? 1 : 0;
  }
  CHECK(passed > seeds / 5);
  CHECK(passed < seeds * 4 / 5);
}

// The twin is the engine, on values.
TEST_CASE("what is said of a call with unknowns holds of all its instances") {
  std::size_t matches = 0;
  std::size_t ruled_out = 0;
  std::size_t stuck = 0;
  for (unsigned seed = 0; seed < seed_count(120); ++seed) {
    std::mt19937 random(seed);
    const std::string sort = std::array{"N", "Bag", "List", "Ring"}[seed % 4];
    const std::string pattern =
        fmt::format("f({}, {})", random_term(random, sort, 2, 'P'), random_term(random, sort, 1, 'P'));
    const std::string call =
        fmt::format("f({}, {})", random_term(random, sort, 2, 'U'), random_term(random, sort, 2, 'U'));
    CAPTURE(seed, pattern, call);
    Harness harness;
    harness.run(fmt::format("mod! M {{ {0} pred f : {1} {1}  eq {2} = true . }}", kSignature, sort, pattern));
    const ModulePtr module = harness.module("M");
    solve::Bench bench(module, harness.session.engine());
    solve::Prover prover(bench);
    logic::TermPool& terms = prover.terms();
    const Id subject = terms.intern(harness.parse(*module, call), Shape::Unknown);
    const logic::Equation& equation = *prover.definitions(terms[subject].symbol).at(0);
    const Id may_apply = bench.reading.equations().may_apply(equation, subject);
    ruled_out += may_apply == Id::True ? 0 : 1;
    solve::Normaliser concrete(prover, solve::Normaliser::Mode::Concrete);
    for (unsigned sample = 0; sample < 24; ++sample) {
      logic::Replacements values;
      for (const Id unknown : terms.leaves(subject, Shape::Unknown)) {
        Id value = Id::None;
        while (value == Id::None) value = bench.samples.random_value(terms[unknown].sort, random, 1 + sample % 2);
        values.push_back({unknown, concrete.evaluate(value)});
      }
      const Id instance = terms.replace(subject, values);
      const bool applies =
          has_builtin_head(bench.engine.reduce(*module, terms.to_expr(instance)).result, Builtin::True);
      const Id normal = concrete.evaluate(instance);
      REQUIRE((normal == Id::True) == applies);
      if (applies) {
        ++matches;
        REQUIRE(concrete.evaluate(terms.replace(may_apply, values)) == Id::True);
        continue;
      }
      ++stuck;
      const auto holds_it = [&](const logic::Gap& gap) {
        logic::Matcher matcher(prover.values(), logic::Matcher::Reach::Written);
        return matcher.match(terms.reshape(gap.call, Shape::Unknown, Shape::Variable), normal, [&] {
          return concrete.evaluate(terms.replace(
                     terms.reshape(terms.all(gap.conditions), Shape::Unknown, Shape::Variable), matcher.bindings())) ==
                 Id::True;
        });
      };
      REQUIRE(std::ranges::any_of(bench.reading.conditions().gaps(terms[subject].symbol), holds_it));
    }
  }
  CHECK(matches > 100);
  CHECK(stuck > 100);
  CHECK(ruled_out > 10);
}

}  // namespace doppio::testing

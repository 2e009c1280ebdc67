#include "term/collection.h"

#include <random>

#include "term/rope.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

// Also checks the balance.
std::size_t checked_height(Term tree) {
  if (tree.layout() == Layout::Leaf) return 0;
  const std::size_t left = checked_height(left_part(tree));
  const std::size_t right = checked_height(right_part(tree));
  if (std::max(left, right) - std::min(left, right) > 1) FAIL("the tree is out of balance");
  return std::max(left, right) + 1;
}

Term without_loose_ends(Term tree) {
  for (const std::size_t loose : {kLooseHead, kLooseTail}) {
    if (tree.layout() != Layout::Branch || height_of_branch(tree) != loose) continue;
    REQUIRE(((loose == kLooseHead ? left_part(tree) : right_part(tree)).layout() == Layout::Leaf));
    tree = loose == kLooseHead ? right_part(tree) : left_part(tree);
  }
  return tree;
}

}  // namespace

TEST_CASE("sequences and bags behave as vectors do, and stay balanced") {
  const unsigned seed = GENERATE(range(0U, seed_count(20)));
  CAPTURE(seed);
  const bool is_bag = seed % 2 == 0;
  Harness harness;
  harness.run(std::string("mod! M { pr(NAT) [Nat < C] op nil : -> C  op _;_ : C C -> C {assoc id: nil ") +
              (is_bag ? "comm" : "") + "} }");
  const ModulePtr module = harness.module("M");
  harness.session.engine().run(*module, {}, [&](Machine& machine, Term* /*frame*/) {
    Terms& terms = machine.terms();
    const SymbolId symbol = module->signature().named(Name("_;_"))[0];
    std::mt19937 random(seed);
    std::vector<std::pair<Term, std::vector<Term>>> pool;
    for (std::size_t value = 0; value < 12; ++value) pool.push_back({Term::index(value), {Term::index(value)}});
    for (int step = 0; step < 250; ++step) {
      auto [term, model] = pool[pool.size() - 1 - random() % std::min<std::size_t>(pool.size(), 12)];
      const auto& [other, more] = pool[random() % pool.size()];
      const std::size_t begin = random() % (model.size() + 1);
      if (const auto choice = random() % 5; choice < 3 && model.size() + more.size() < 1500) {
        term = choice == 0 ? join(terms, symbol, other, term) : join(terms, symbol, term, other);
        model.insert(choice == 0 ? model.begin() : model.end(), more.begin(), more.end());
        if (is_bag) std::ranges::sort(model, {}, &Term::word);
      } else if (choice == 3 && begin < model.size()) {
        term = without(terms, symbol, term, {&begin, 1});
        model.erase(model.begin() + static_cast<std::ptrdiff_t>(begin));
      } else {
        const std::size_t share = step % 2 == 0 ? 4 : 40;
        const std::size_t end = model.size() - random() % (model.size() - begin + 1) / share;
        term = slice(terms, symbol, term, begin / share, end);
        model = std::vector(model.begin() + static_cast<std::ptrdiff_t>(begin / share),
                            model.begin() + static_cast<std::ptrdiff_t>(end));
      }
      std::vector<Term> elements;
      append_elements(terms, symbol, term, elements);
      REQUIRE((elements == model));
      const Term rebuilt = make_collection(terms, symbol, model);
      REQUIRE((terms.equal(term, rebuilt) && terms.hash(term) == terms.hash(rebuilt)));
      if (is_collection(term)) checked_height(is_bag ? term : without_loose_ends(term));
      pool.emplace_back(term, model);
    }
  });
}

}  // namespace doppio::testing

// `bresolve` and `check regularity` against plain enumeration.
#include <fmt/format.h>

#include <set>

#include "inspect/abstraction.h"
#include "module/signature_checks.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

using inspect::Abstraction;

constexpr unsigned kAtoms = 4;

std::string random_formula(std::mt19937& random, int depth) {
  if (depth == 0) return fmt::format("p{}", random() % kAtoms);
  const char* connective = std::array{"and", "or", "xor", "implies"}[random() % 4];
  const std::string left = random_formula(random, depth - 1);
  return fmt::format("({} {} {})", left, connective, random_formula(random, depth - 1));
}

// Bit i of `values` is the value of `atoms[i]`.
bool value_of(const Expr& term, const Exprs& atoms, unsigned values) {
  if (has_builtin_head(term, Builtin::True) || has_builtin_head(term, Builtin::False))
    return has_builtin_head(term, Builtin::True);
  if (term.args().empty()) return (values >> (std::ranges::find(atoms, term) - atoms.begin()) & 1) != 0;
  const bool left = value_of(term.arg(0), atoms, values);
  const bool right = value_of(term.arg(1), atoms, values);
  return has_builtin_head(term, Builtin::And) ? left && right : left != right;
}

}  // namespace

TEST_CASE("the assignments that make a term true are those of its truth table") {
  const unsigned seed = GENERATE(range(0U, seed_count(40)));
  CAPTURE(seed);
  std::mt19937 random(seed);
  Harness harness;
  harness.run("mod M { ops p0 p1 p2 p3 : -> Bool }");
  const ModulePtr module = harness.session.library().find(Name("M"));
  const Expr term = harness.session.engine().reduce(*module, harness.parse(*module, random_formula(random, 3))).result;
  Abstraction abstraction(module->signature(), term);
  const unsigned rows = 1U << abstraction.atoms().size();
  std::set<std::pair<unsigned, unsigned>> expected;  // The atoms that are chosen, and those of them that are true.
  for (unsigned chosen = 0; chosen < rows; ++chosen) {
    for (unsigned values = 0; values < rows; ++values) {
      bool suffices = (values & ~chosen) == 0;
      for (unsigned row = 0; row < rows; ++row)
        suffices &= (row & chosen) != values || value_of(term, abstraction.atoms(), row);
      if (suffices) expected.emplace(chosen, values);
    }
  }
  std::set<std::pair<unsigned, unsigned>> found;
  for (std::size_t size = 0; size <= kAtoms; ++size) {
    for (const Abstraction::Assignment& assignment : abstraction.solutions(size, SIZE_MAX)) {
      std::pair<unsigned, unsigned> masks;
      for (const Abstraction::Choice& choice : assignment) {
        masks.first |= 1U << choice.atom;
        masks.second |= static_cast<unsigned>(choice.value) << choice.atom;
      }
      found.insert(masks);
    }
  }
  CHECK(found == expected);
}

TEST_CASE("a signature is regular when all arguments that fit a declaration fit a least one") {
  const unsigned seed = GENERATE(range(0U, seed_count(60)));
  CAPTURE(seed);
  std::mt19937 random(seed);
  constexpr unsigned kSorts = 4;
  std::string text = "mod M { [S0 S1 S2 S3 < Top]";
  for (unsigned lower = 0; lower < kSorts; ++lower) {
    for (unsigned upper = lower + 1; upper < kSorts; ++upper)
      text += random() % 2 == 0 ? fmt::format(" [S{} < S{}]", lower, upper) : "";
  }
  for (int count = 0; count < 3; ++count) {
    const std::array sorts{random() % kSorts, random() % kSorts};
    text += fmt::format(" op f : S{} S{} -> Top", sorts[0], sorts[1]);
  }
  Harness harness;
  harness.run(text + " }");
  const ModulePtr module = harness.session.library().find(Name("M"));
  const SortOrder& order = module->signature().sorts();
  const auto fits = [&](const std::vector<const Sort*>& arguments, const Operator* op) {
    return std::ranges::equal(arguments, op->arguments,
                              [&](const Sort* a, const Sort* b) { return order.leq(order.id(a), order.id(b)); });
  };
  bool regular = true;
  for (const Sort* first : order.declared()) {
    for (const Sort* second : order.declared()) {
      std::vector<const Operator*> fitting;
      for (const auto& op : module->own_operators()) {
        if (fits({first, second}, op.get())) fitting.push_back(op.get());
      }
      regular &= fitting.empty() || std::ranges::any_of(fitting, [&](const Operator* least) {
                   return std::ranges::all_of(fitting, [&](const Operator* op) { return fits(least->arguments, op); });
                 });
    }
  }
  CHECK(find_irregularities(module->signature()).empty() == regular);
}

}  // namespace doppio::testing

// Makes what the search finds small and readable: names its new variables, and drops instances of other unifiers.
#include "logic/unifier.h"

#include "logic/unification_search.h"

namespace doppio::logic {
namespace {

using Assignment = std::vector<Id>;  // One for each variable of the problem.

constexpr std::int64_t kSearchSteps = 100'000;
// For all comparisons of unifiers together, each of which is a matching problem. Then only duplicates are dropped.
constexpr std::int64_t kComparisonSteps = 20'000;

std::vector<Id> leaves_of(const TermPool& terms, std::span<const Id> wholes, Shape shape) {
  std::vector<Id> found;
  for (const Id whole : wholes) {
    for (const Id leaf : terms.leaves(whole, shape)) add_unique(found, leaf);
  }
  return found;
}

Assignment replace_in(TermPool& terms, Assignment values, const Replacements& replacements) {
  for (Id& value : values) value = terms.replace(value, replacements);
  return values;
}

// A new variable becomes a variable of the problem that it merely renames, or else is called after one that holds it.
Assignment with_readable_names(TermPool& terms, const std::vector<Id>& variables, const std::vector<Name>& taken,
                               const Assignment& values) {
  Replacements renaming;
  const auto is_unnamed = [&](Id term) {
    return terms[term].shape == Shape::Variable && !contains(variables, term) &&
           replacement_for(renaming, term) == Id::None;
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_unnamed(values[i]) && terms[values[i]].sort == terms[variables[i]].sort)
      renaming.push_back({values[i], variables[i]});
  }
  unsigned number = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (const Id variable : terms.leaves(values[i], Shape::Variable)) {
      if (!is_unnamed(variable)) continue;
      const auto next_name = [&] {
        return Name(terms[variables[i]].leaf.name().str() + "'" + std::to_string(++number));
      };
      Name name = next_name();
      while (contains(taken, name)) name = next_name();
      renaming.push_back({variable, terms.leaf(Shape::Variable, Expr::variable(name, terms[variable].leaf.sort()))});
    }
  }
  return replace_in(terms, values, renaming);
}

// The same values with a new constant for each variable, so that unifying with them is matching.
Assignment frozen(TermPool& terms, const Assignment& values) {
  Replacements constants;
  for (const Id variable : leaves_of(terms, values, Shape::Variable)) {
    const Name name("`frozen " + std::to_string(constants.size()));
    constants.push_back({variable, terms.leaf(Shape::Unknown, Expr::variable(name, terms[variable].leaf.sort()))});
  }
  return replace_in(terms, values, constants);
}

bool subsumes(TermPool& terms, const Assignment& general, const Assignment& special, std::int64_t& steps_left) {
  if (--steps_left <= 0) return false;
  const Assignment subjects = frozen(terms, special);
  std::vector<TermPair> equations;
  for (std::size_t i = 0; i < general.size(); ++i) {
    if (clash(terms, general[i], subjects[i])) return false;
    equations.push_back({general[i], subjects[i]});
  }
  bool matches = false;
  search_unifiers(terms, equations, leaves_of(terms, general, Shape::Variable), steps_left, [&](const Assignment&) {
    matches = true;
    return false;
  });
  return matches;
}

void add_unless_subsumed(TermPool& terms, std::vector<Assignment>& kept, const Assignment& values,
                         std::int64_t& steps_left) {
  if (contains(kept, values)) return;
  if (steps_left > 0) {
    if (std::ranges::any_of(kept, [&](const Assignment& other) { return subsumes(terms, other, values, steps_left); }))
      return;
    std::erase_if(kept, [&](const Assignment& other) { return subsumes(terms, values, other, steps_left); });
  }
  kept.push_back(values);
}

}  // namespace

Unifiers unify(TermPool& terms, Id a, Id b) {
  if (clash(terms, a, b)) return {};
  const std::vector<Id> variables = leaves_of(terms, std::array{a, b}, Shape::Variable);
  std::vector<Name> taken;
  for (const Shape shape : {Shape::Variable, Shape::Unknown}) {
    for (const Id leaf : leaves_of(terms, std::array{a, b}, shape)) taken.push_back(terms[leaf].leaf.name());
  }
  std::vector<Assignment> kept;
  std::int64_t search_steps = kSearchSteps;
  std::int64_t comparison_steps = kComparisonSteps;
  Unifiers unifiers;
  const auto fits = [&](Id value, Id variable) { return terms.sorts().leq(terms[value].sort, terms[variable].sort); };
  const auto keep = [&](const Assignment& found) {
    const Assignment values = with_readable_names(terms, variables, taken, found);
    if (std::ranges::equal(values, variables, fits)) {
      add_unless_subsumed(terms, kept, values, comparison_steps);
    } else {
      unifiers.is_complete = false;  // Renaming reordered a bag whose ranks disagree with associativity.
    }
    return true;
  };
  if (!search_unifiers(terms, std::array{TermPair{a, b}}, variables, search_steps, keep)) unifiers.is_complete = false;
  for (const Assignment& values : kept) {
    Replacements& unifier = unifiers.all.emplace_back();
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (values[i] != variables[i]) unifier.push_back({variables[i], values[i]});
    }
  }
  return unifiers;
}

}  // namespace doppio::logic

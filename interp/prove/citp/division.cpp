#include "prove/citp/division.h"

#include "logic/matcher.h"

namespace doppio::citp {
namespace {

using namespace logic;

// What stands between a case and the patterns.
struct Obstacle {
  bool is_undecided = false;
  Id unknown = Id::None;  // Its cases would tell more.
};

Obstacle find_obstacle(const Values& values, Id term, std::span<const Id> patterns) {
  TermPool& terms = values.terms();
  const auto covers = [&](Id pattern) {
    Replacements bindings;
    return match(values, pattern, term, bindings);
  };
  Obstacle found;
  if (std::ranges::any_of(patterns, covers)) return found;
  for (const Id pattern : patterns) {
    Matcher matcher(values, Matcher::Reach::Possible);
    matcher.match(pattern, term, [&] {
      found.is_undecided = true;
      Ids blocking = matcher.conditions();
      if (matcher.obstacle() != Id::None) blocking.insert(blocking.begin(), matcher.obstacle());
      // A case that has outgrown a pattern comes no nearer to it.
      if (terms[term].size > terms[pattern].size + 1) return false;
      for (const Id unknown : terms.leaves(terms.make(Shape::Or, blocking), Shape::Unknown)) {
        const SortId sort = terms[unknown].sort;
        if (!terms.occurs(unknown, term) || !is_divisible(values, sort)) continue;
        found.unknown = unknown;
        return true;
      }
      return false;
    });
    if (found.unknown != Id::None) break;
  }
  return found;
}

}  // namespace

bool is_divisible(const Values& values, SortId sort) {
  return values.is_closed(sort) ||
         (values.is_open(sort) && !values.sorts().is_error(sort) && !values.constructors(sort).empty());
}

Division divide(const Values& values, Inference& inference, Id unknown, std::span<const Id> patterns) {
  constexpr std::size_t kMostCases = 2000;
  TermPool& terms = values.terms();
  Division division{{}, {unknown}, {}, nullptr};
  std::vector<Id>& cases = division.cases;
  for (std::size_t next = 0; next < cases.size();) {
    const Obstacle obstacle = find_obstacle(values, cases[next], patterns);
    if (obstacle.unknown == Id::None || cases.size() > kMostCases) {
      if (obstacle.is_undecided) add_unique(division.undecided, cases[next]);
      ++next;
      continue;
    }
    // The kernel expands an unknown in the first case that has it, which may be one that needed no more.
    const auto place = std::ranges::find_if(cases, [&](Id term) { return terms.occurs(obstacle.unknown, term); });
    const SortId sort = terms[obstacle.unknown].sort;
    if (!values.is_closed(sort)) division.open_sort = terms.sorts().sort(sort);
    kernel::Induction::Expansion expansion{obstacle.unknown, {}};
    std::vector<Id> finer;
    for (const Id value : values.cases(sort)) {
      const Replacements parts = inference.unknowns_for(value);
      for (const Replacement& part : parts) expansion.parts.push_back(part.to);
      finer.push_back(terms.replace(*place, {{obstacle.unknown, terms.replace(value, parts)}}));
    }
    division.expansions.push_back(std::move(expansion));
    next = static_cast<std::size_t>(place - cases.begin());
    cases.insert(cases.erase(place), finer.begin(), finer.end());
  }
  return division;
}

}  // namespace doppio::citp

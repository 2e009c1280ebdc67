#include "prove/sequent/decision_diagram.h"

#include <algorithm>
#include <bit>

#include "support/budget.h"

namespace doppio::sequent {
namespace {

const Restriction* find(const Cube& cube, Variable variable) {
  const auto found = std::ranges::lower_bound(cube, variable, {}, &Restriction::variable);
  return found != cube.end() && found->variable == variable ? &*found : nullptr;
}

}  // namespace

bool is_within(const Cube& narrow, const Cube& wide) {
  return std::ranges::all_of(wide, [&](const Restriction& allowed) {
    const Restriction* known = find(narrow, allowed.variable);
    return known && (known->values & ~allowed.values) == 0;
  });
}

Set DecisionDiagrams::make(Variable variable, Children children) {
  if (std::ranges::all_of(children, [&](Set child) { return child == children[0]; })) return children[0];
  const auto [entry, is_new] = known_.try_emplace({variable, children}, static_cast<Set>(nodes_.size()));
  if (is_new) nodes_.push_back({variable, std::move(children)});
  return entry->second;
}

Set DecisionDiagrams::of(const Restriction& restriction, Set rest) {
  Children children;
  for (std::size_t value = 0; value < restriction.value_count; ++value)
    children.push_back(((restriction.values >> value) & 1U) != 0 ? rest : Set::Empty);
  return make(restriction.variable, std::move(children));
}

Set DecisionDiagrams::of(const Cube& cube) {
  Set set = Set::Full;
  for (std::size_t i = cube.size(); i-- > 0;) set = of(cube[i], set);
  return set;
}

Set DecisionDiagrams::choose(Set condition, Set then, Set otherwise) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return choose(condition, then, otherwise); });
  if (condition == Set::Full || then == otherwise) return then;
  if (condition == Set::Empty) return otherwise;
  if (then == Set::Full && otherwise == Set::Empty) return condition;
  if (const auto found = choices_.find({condition, then, otherwise}); found != choices_.end()) return found->second;
  budget::poll();
  const Node& top =
      node(std::min({condition, then, otherwise}, [&](Set a, Set b) { return node(a).variable < node(b).variable; }));
  Children children(top.children.size());
  for (std::size_t value = 0; value < children.size(); ++value) {
    const auto part = [&](Set set) { return node(set).variable == top.variable ? node(set).children[value] : set; };
    children[value] = choose(part(condition), part(then), part(otherwise));
  }
  const Set result = make(top.variable, std::move(children));
  choices_[{condition, then, otherwise}] = result;
  return result;
}

// From the bottom up, so that each set meets only the top of what has been built.
Set DecisionDiagrams::intersection(std::vector<Set> sets) {
  std::ranges::sort(sets, std::greater(), [&](Set set) { return std::pair(node(set).variable, set); });
  Set result = Set::Full;
  for (const Set set : sets) result = both(set, result);
  return result;
}

Set DecisionDiagrams::given(Set set, const Cube& cube) {
  Memo memo;
  return given(set, cube, memo);
}

Set DecisionDiagrams::given(Set set, const Cube& cube, Memo& memo) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return given(set, cube, memo); });
  if (set <= Set::Full) return set;
  const Node& top = node(set);
  if (const Restriction* known = find(cube, top.variable); known && std::has_single_bit(known->values))
    return given(top.children[static_cast<std::size_t>(std::countr_zero(known->values))], cube, memo);
  if (const auto found = memo.find(set); found != memo.end()) return found->second;
  budget::poll();
  Children children = top.children;
  for (Set& child : children) child = given(child, cube, memo);
  const Set result = children == top.children ? set : make(top.variable, std::move(children));
  memo[set] = result;
  return result;
}

Set DecisionDiagrams::project(Set set, FunctionRef<Variable(Variable)> rename) {
  Memo memo;
  return project(set, rename, memo);
}

Set DecisionDiagrams::project(Set set, FunctionRef<Variable(Variable)> rename, Memo& memo) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return project(set, rename, memo); });
  if (set <= Set::Full) return set;
  if (const auto found = memo.find(set); found != memo.end()) return found->second;
  budget::poll();
  Children children = node(set).children;
  for (Set& child : children) child = project(child, rename, memo);
  Set result = Set::Empty;
  if (const Variable renamed = rename(node(set).variable); renamed != Variable::None) {
    result = make(renamed, std::move(children));
  } else {
    for (const Set child : children) result = either(child, result);
  }
  memo[set] = result;
  return result;
}

bool DecisionDiagrams::for_each_cube(Set set, FunctionRef<bool(const Cube&)> visit) const {
  Cube cube;
  return extend(cube, set, visit);
}

bool DecisionDiagrams::extend(Cube& cube, Set set, FunctionRef<bool(const Cube&)> visit) const {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return extend(cube, set, visit); });
  budget::poll();
  if (set <= Set::Full) return set == Set::Empty || visit(cube);
  const Children& children = node(set).children;
  for (std::size_t first = 0; first < children.size(); ++first) {
    std::uint64_t values = 0;
    for (std::size_t value = 0; value < children.size(); ++value)
      values |= static_cast<std::uint64_t>(children[value] == children[first]) << value;
    if (static_cast<std::size_t>(std::countr_zero(values)) != first) continue;
    cube.push_back({node(set).variable, children.size(), values});
    if (!extend(cube, children[first], visit)) return false;
    cube.pop_back();
  }
  return true;
}

}  // namespace doppio::sequent

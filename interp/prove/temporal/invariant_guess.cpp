#include "prove/temporal/invariant_guess.h"

namespace doppio::temporal {
namespace {

Exprs guesses_about(SymbolicSystem& system, const Region& root) {
  constexpr std::size_t kMostNumbers = 8;
  const Logic& logic = system.logic();
  Exprs guesses;
  Exprs numbers = variables_of(root.shape);
  std::ranges::copy(system.claim().parameters(), std::back_inserter(numbers));
  if (system.claim().start) {
    const Situation start = system.into({.after = system.adviser().simplify(system.claim().start)}, root);
    for (const Binding& field : start.assumptions.empty() ? start.target : Substitution()) {
      guesses.push_back(logic.same(field.variable, field.value));
      if (field.value.is_literal()) add_unique(numbers, field.value);
    }
  }
  std::erase_if(numbers, [&](const Expr& term) { return !logic.is_number(term); });
  numbers.resize(std::min(numbers.size(), kMostNumbers));
  for (const Expr& larger : numbers) {
    for (const Expr& smaller : numbers) {
      if (larger != smaller && (occurs_in(larger, root.shape) || occurs_in(smaller, root.shape)))
        guesses.push_back(logic.descends(RankTuple{{larger}}, RankTuple{{smaller}}, false));
    }
  }
  return guesses;
}

}  // namespace

void split_off_invariant(Partition& partition) {
  SymbolicSystem& system = partition.system();
  const Region root = partition.node(Partition::kRoot).region;
  Exprs guesses = guesses_about(system, root);
  const auto keep_those_after = [&](const Situation& step) {
    const Situation arrival = system.into(step, root);
    std::erase_if(guesses,
                  [&](const Expr& guess) { return !system.shows(arrival, substitute(guess, arrival.target)); });
  };
  std::erase_if(guesses, [&](const Expr& guess) { return system.shows(system.inside(root), guess); });
  keep_those_after(system.at_start());
  for (std::size_t before = 0; std::exchange(before, guesses.size()) != guesses.size();) {
    for (const Transition& transition : system.transitions())
      keep_those_after(system.stepping({root.shape, guesses}, transition));
  }
  for (std::size_t index = guesses.size(); index-- > 0;) {
    Exprs others = guesses;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
    if (system.shows(system.inside({root.shape, others}), guesses[index])) guesses = others;
  }
  if (!guesses.empty()) partition.split_by_conditions(Partition::kRoot, {system.logic().all(guesses)});
}

}  // namespace doppio::temporal

#include "rewrite/strategy.h"

namespace doppio {

Strategies::Strategies(const Module& module)
    : terms_(store_, module.signature()), program_(module.theory(), terms_, {.transitions = true}) {
  program_.synchronise();
}

std::vector<int> Strategies::lazy_arguments(const Operator& op) {
  const SymbolId id = terms_.signature().symbol_of(&op);
  const Symbol& symbol = terms_.signature().symbol(id);
  // Only the top declaration of a family has a computed strategy.
  if (!symbol.attributes.strategy && symbol.top().op->arguments != op.arguments) return {};
  const std::uint64_t mask = program_.convention(id).lazy;
  std::vector<int> lazy;
  for (std::size_t i = 0; i < op.arity(); ++i) {
    if (Convention::has(mask, i)) lazy.push_back(static_cast<int>(i) + 1);
  }
  return lazy;
}

std::optional<std::vector<int>> Strategies::computed(const Operator& op) {
  const std::vector<int> lazy = lazy_arguments(op);
  if (lazy.empty()) return std::nullopt;
  std::vector<int> steps;
  for (int position = 1; position <= static_cast<int>(op.arity()); ++position) {
    if (!contains(lazy, position)) steps.push_back(position);
  }
  steps.push_back(0);
  steps.insert(steps.end(), lazy.begin(), lazy.end());
  return steps;
}

}  // namespace doppio

#include "prove/behaviour/observation.h"

#include <fmt/format.h>

namespace doppio {

std::vector<const Operator*> observations_of(const Signature& signature, SortId sort) {
  const SortOrder& sorts = signature.sorts();
  const auto covers = [&](const Operator* upper, const Operator* lower) {
    return signature.symbol_of(upper) == signature.symbol_of(lower) &&
           std::ranges::equal(lower->arguments, upper->arguments,
                              [&](const Sort* a, const Sort* b) { return sorts.leq(sorts.id(a), sorts.id(b)); });
  };
  std::vector<const Operator*> found;
  for (const Operator* op : signature.operators()) {
    if (!is_observation(*op) || !sorts.leq(sort, sorts.id(op->arguments[*hidden_position(*op)]))) continue;
    if (std::ranges::any_of(found, [&](const Operator* other) { return covers(other, op); })) continue;
    std::erase_if(found, [&](const Operator* other) { return covers(op, other); });
    found.push_back(op);
  }
  return found;
}

// A bracket ends a token, so no name in a file has one.
Expr FreshNames::make(std::string_view prefix, const Sort* sort) {
  return Expr::variable(Name(fmt::format("{}{}[{}]", prefix, sort->name.view(), ++count_)), sort);
}

Exprs FreshNames::variables_for(const Operator& op) {
  Exprs variables;
  for (const Sort* sort : op.arguments) variables.push_back(variable(sort));
  return variables;
}

Expr observe(const Operator& op, Exprs args, const Expr& state) {
  args[*hidden_position(op)] = state;
  return Expr::application(&op, std::move(args));
}

}  // namespace doppio

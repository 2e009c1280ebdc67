#include "module/hidden.h"

#include <fmt/format.h>

#include "support/diagnostic.h"

namespace doppio {

std::optional<std::size_t> hidden_position(const Operator& op) {
  const auto found = std::ranges::find_if(op.arguments, &Sort::hidden);
  if (found == op.arguments.end()) return std::nullopt;
  return found - op.arguments.begin();
}

void check_hidden_arguments(const Operator& op) {
  if (!op.attributes.behavioural || std::ranges::count_if(op.arguments, &Sort::hidden) <= 1) return;
  throw Error(op.span,
              fmt::format("the behavioural operator {} has more than one hidden argument", quote(op.name.view())),
              "declare it with `op`, and with `{coherent}` if it respects behavioural equivalence");
}

}  // namespace doppio

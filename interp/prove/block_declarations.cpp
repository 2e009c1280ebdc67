#include "prove/block_declarations.h"

#include <fmt/format.h>

#include "syntax/printer.h"

namespace doppio {

std::string block_declarations(const Module& block) {
  if (!block.base()) return {};
  const Printer printer(block);
  std::string text;
  for (const Import& import : block.imports()) text += fmt::format("  pr({})\n", import.module->title);
  for (const auto& sort : block.own_sorts())
    text += fmt::format("  {0}[{1}]{0}\n", sort->hidden ? "*" : "", sort->name.view());
  for (const Subsort& order : block.own_subsorts())
    text += fmt::format("  [{} < {}]\n", printer.sort(order.lower), printer.sort(order.upper));
  for (const auto& op : block.own_operators()) text += fmt::format("  {} .\n", printer.declaration(*op));
  for (const Expr& variable : block.own_variables()) {
    if (block.base()->lookup(variable.name()) != variable)
      text += fmt::format("  var {} : {} .\n", variable.name().view(), printer.sort(variable.sort()));
  }
  return text;
}

}  // namespace doppio

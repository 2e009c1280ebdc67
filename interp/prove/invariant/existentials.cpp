#include "prove/invariant/existentials.h"

#include <fmt/format.h>

namespace doppio {

VerifyRequest with_witnesses(VerifyRequest request, const Exprs& calls) {
  const ModulePtr block = Module::open(request.module);
  block->title = request.module->title;
  for (const Expr& call : calls) {
    Operator skolem;
    skolem.module = block->name;
    for (std::size_t place = 0; place < call.args().size(); ++place) {
      if (!is_existential(call.arg(place))) skolem.arguments.push_back(call.op()->arguments[place]);
    }
    for (std::size_t place = 0; place < call.args().size(); ++place) {
      if (!is_existential(call.arg(place))) continue;
      std::string name = fmt::format("{}-of-{}", call.arg(place).name().view(), call.op()->name.view());
      std::erase_if(name,
                    [](char letter) { return std::string_view("_()[]{},; ").find(letter) != std::string_view::npos; });
      while (!block->signature().named(Name(name)).empty()) name += '\'';
      skolem.set_form({Name(name)});
      skolem.result = call.op()->arguments[place];
      request.witnesses.push_back({call.op(), place, block->add_operator(skolem)});
    }
  }
  if (!request.witnesses.empty()) request.module = block;
  return request;
}

}  // namespace doppio

#include "syntax/scope.h"

#include <fmt/format.h>

#include "support/diagnostic.h"
#include "syntax/reader.h"

namespace doppio {

const Sort* Scope::sort(const Token& token) const {
  const SmallVector<const Sort*> found = find_sorts(token.view());
  if (found.size() == 1) return found[0];
  const std::string_view name = token.view();
  if (!found.empty()) {
    const std::string hint =
        found[0]->module == found[1]->module
            ? fmt::format("each instance or renaming of {} has a sort of its own; to share one, name it with `make`",
                          found[0]->module.view())
            : fmt::format("write `{0}.{1}` or `{0}.{2}`", found[0]->name.view(), found[0]->module.view(),
                          found[1]->module.view());
    throw Error(token.span, fmt::format("{} sorts are called {}", found.size(), quote(name)), hint);
  }
  std::vector<std::string_view> names;
  for (const Sort* sort : visible_sorts()) names.push_back(sort->name.view());
  std::string hint = explain_odd_bytes(name);
  if (hint.empty() && name.ends_with('.')) hint = "put a space before the period";
  if (hint.empty() && is_one_of(name, {"Nat", "NzNat", "Int", "Rat", "Float", "String", "Qid"})) {
    std::string module(name == "NzNat" ? "Nat" : name);
    std::ranges::transform(module, module.begin(), [](char letter) { return static_cast<char>(std::toupper(letter)); });
    hint = fmt::format("import it with `pr({})`", module);
  }
  throw Error(token.span, fmt::format("unknown sort {}", quote(name)),
              hint.empty() ? suggest_spelling(name, names) : hint);
}

}  // namespace doppio

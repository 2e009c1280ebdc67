// What the words of a term can refer to.
#pragma once

#include "syntax/grammar.h"
#include "syntax/token.h"

namespace doppio {

class Scope {
 public:
  virtual ~Scope() = default;
  [[nodiscard]] virtual const Signature& signature() const = 0;
  [[nodiscard]] virtual const Grammar& grammar() const = 0;
  // A declared variable, or the term of a `let`; null if there is none.
  [[nodiscard]] virtual Expr lookup(Name name) const = 0;
  [[nodiscard]] virtual std::vector<std::string_view> names() const = 0;
  // The sorts that `S`, `S.M` or `?S` may mean.
  [[nodiscard]] virtual SmallVector<const Sort*> find_sorts(std::string_view name) const = 0;
  // The operators called `name` that the module or parameter called `qualifier` has.
  [[nodiscard]] virtual SmallVector<const Operator*> find_operators(Name name, std::string_view qualifier) const = 0;
  [[nodiscard]] virtual std::vector<const Sort*> visible_sorts() const = 0;

  // The one sort that `token` means; otherwise throws.
  [[nodiscard]] const Sort* sort(const Token& token) const;
};

}  // namespace doppio

// What can be done to a hidden state to learn about it: the behavioural operators that take it.
#pragma once

#include "module/hidden.h"

namespace doppio {

// Those that accept a state of `sort`. Of overloaded declarations, one that another covers is left out.
std::vector<const Operator*> observations_of(const Signature& signature, SortId sort);

// Makes variables, or constants that stand for any value, that are all different and that nobody can write.
class FreshNames {
 public:
  Expr variable(const Sort* sort) { return make("", sort); }
  Expr constant(const Sort* sort) { return make("`", sort); }
  Exprs variables_for(const Operator& op);

 private:
  Expr make(std::string_view prefix, const Sort* sort);
  std::size_t count_ = 0;
};

// `op` on `args`, with `state` in the place of the hidden one.
Expr observe(const Operator& op, Exprs args, const Expr& state);

}  // namespace doppio

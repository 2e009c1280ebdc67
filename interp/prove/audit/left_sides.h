// Whether left sides have a common instance, for equations that the reading takes for no definitions, or that are in
// a block, which is not worth a reading of its own.
#pragma once

#include "logic/term_pool.h"
#include "module/module.h"

namespace doppio::audit {

class LeftSides {
 public:
  explicit LeftSides(const Module& module) : module_(module) {}

  // Their variables are taken apart. Where the unifier cannot tell, they may.
  bool may_overlap(const Expr& a, const Expr& b);
  // Whether an equation of `owner` for the same operator comes before `axiom`, and may overlap it.
  bool follows_rival(const Module& owner, const Axiom& axiom);

 private:
  const Module& module_;
  std::optional<logic::TermPool> terms_;
};

}  // namespace doppio::audit

// One Boolean reduction of a proof score, with its block as it was at that moment.
#pragma once

#include "module/module.h"

namespace doppio::audit {

struct Passage {
  ModulePtr module;
  std::vector<const Axiom*> axioms;  // Of the block, in the order of trial; none outside a block.
  Expr term;
  Span span;
  bool holds = false;
  bool searches = false;
  // What `==` took to differ, as far as the result needs it. Each is an assumption that nobody wrote.
  std::vector<std::pair<Expr, Expr>> presumed{};

  // Outside a block a reduction is no obligation, though it may still supply a case of one.
  [[nodiscard]] bool is_obligation() const { return module->base() != nullptr; }
};

}  // namespace doppio::audit

// One Boolean reduction of a proof score, with its block as it was at that moment.
#pragma once

#include "module/module.h"
#include "rewrite/observer.h"

namespace doppio {

struct Passage {
  ModulePtr module;
  std::vector<const Axiom*> axioms;  // Of the block, in the order of trial; none outside a block.
  Expr term;
  std::vector<Doubt> doubts;
  Span span;
  bool holds = false;

  // Outside a block a reduction is no obligation, though it may still supply a case of one.
  [[nodiscard]] bool is_obligation() const { return module->base() != nullptr; }
};

}  // namespace doppio

// One Boolean reduction of a proof score, with its block as it was at that moment.
#pragma once

#include "module/module.h"

namespace doppio::audit {

// `==` took the two to differ, which is an assumption that nobody wrote.
struct Presumption {
  Expr left;
  Expr right;
  bool is_meant;  // The specification says so in one of the customary ways.
};

struct Passage {
  ModulePtr module;
  std::vector<const Axiom*> axioms;  // Of the block, in the order of trial; none outside a block.
  Expr term;
  Span span;
  bool holds = false;
  bool takes_steps = false;  // It searches, or applies transitions.
  std::vector<Presumption> presumed{};
  std::optional<std::vector<Span>> fired{};  // Where the equations stand that it applied, if that was watched.
  // Set if it was not written: it is what this passage, a one-step search, says about one transition.
  const Passage* search = nullptr;

  // Outside a block a reduction is no obligation, though it may still supply a case of one.
  [[nodiscard]] bool is_obligation() const { return module->base() != nullptr && !search; }
  [[nodiscard]] bool may_have_fired(const Axiom& axiom) const {
    const auto is_it = [&](Span place) { return place.file == axiom.span.file && place.begin == axiom.span.begin; };
    return !fired || std::ranges::any_of(*fired, is_it);
  }
};

}  // namespace doppio::audit

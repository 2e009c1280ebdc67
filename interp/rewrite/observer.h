// What a reduction tells about itself, besides its result.
#pragma once

#include "term/axiom.h"

namespace doppio {

// Something that a reduction took for false without knowing.
struct Doubt {
  enum class Kind {
    Comparison,  // `==` or `=/=` took `term` and `other` for different.
    Condition,   // A search took the condition `term`, of a transition or after `suchThat`, for false.
    State,       // A search took it that no rule applies within `term`, a part of the state that is not known.
  };
  Kind kind;
  Expr term;
  Expr other{};
  friend bool operator==(const Doubt&, const Doubt&) = default;
};

struct TraceStep {
  const Axiom* axiom;  // Null for a built-in.
  Substitution bindings;
  Expr before;
  Expr after;
  // The whole term, or the redex again for an observer that does not want it; null inside a condition.
  Expr whole_before;
  Expr whole_after;
};

class Observer {
 public:
  virtual ~Observer() = default;
  // With `ProgramOptions::counted`.
  virtual void on_rewrite(const Axiom& /*axiom*/) {}
  // Likewise: the left side has matched, and the condition is next.
  virtual void on_condition(const Axiom& /*axiom*/) {}
  // With `ProgramOptions::traced`.
  virtual void on_step(const TraceStep& /*step*/) {}
  // It costs the size of the whole term at each step.
  [[nodiscard]] virtual bool wants_whole_term() const { return true; }
};

}  // namespace doppio

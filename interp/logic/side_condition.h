// What a proof may rest on beside the rules of logic, as plain data that outlives the proof.
#pragma once

#include "module/module.h"

namespace doppio::logic {

struct SideCondition {
  enum class Kind : std::uint8_t {
    Termination,  // The equations of `op`, and of what calls it back, terminate.
    Agreement,    // `axioms`, one or two, give the same result where they overlap.
    Law,          // The same, and `op` is no function on values, modulo its attributes, unless they do.
    Order,        // The claim does not depend on the order in which the parts of the pair that `op` takes were written.
    Totality,     // Some equation of `op` applies to any values.
    Definedness,  // The call `term` is defined wherever it is evaluated.
    Decision,     // The equations decide `term`, an equality on which the choice of an equation depends.
    Sorts,        // `term`, a right side, has the sort `sort`.
    Consequence,  // The one of `axioms` follows from the definitions.
    Model,        // Some model satisfies all of `axioms`.
    Strategy,     // The `strat:` of `op` evaluates what its equations, or a comparison, look at.
    Search,       // `op` is no search predicate, and no `:=` of `axioms` matches in several ways.
    Behaviour,    // States of `sort` that a `beq` identifies are not told apart.
    Extension,    // `op` adds no value to the built-in `sort`.
  };
  Kind kind;
  ModulePtr module;  // In which its parts can be printed.
  Span span{};
  const Operator* op = nullptr;
  const Sort* sort = nullptr;
  std::vector<Axiom> axioms{};
  Expr term{};
  bool is_for_runs = false;  // It is asked only of the calls that the claim evaluates in reachable states.

  // Whether they are one condition, perhaps as seen from two modules.
  friend bool operator==(const SideCondition& a, const SideCondition& b) {
    const auto is_same = [](const Axiom& x, const Axiom& y) {
      return x.lhs == y.lhs && x.rhs == y.rhs && x.condition == y.condition;
    };
    return a.kind == b.kind && a.op == b.op && a.sort == b.sort && a.term == b.term && a.is_for_runs == b.is_for_runs &&
           std::ranges::equal(a.axioms, b.axioms, is_same);
  }
};

}  // namespace doppio::logic

// Why a normal form is not a value: the calls in it that no equation rewrites, and how near each equation came.
#pragma once

#include "prove/cover/generators.h"
#include "rewrite/engine.h"

namespace doppio::inspect {

struct NearMiss {
  enum class Kind {
    Undecided,      // The condition reduces to `part`.
    Shadowed,       // `part`, an argument of its left side, is itself rewritten, to `other`.
    NotExecutable,  // This and the next four match.
    Transition,
    Withheld,  // By a strategy, or since it is behavioural.
    WouldLoop,
    False,       // The condition.
    NeedsForm,   // It depends on the form of `part`, which is not known; on whether that is `other`, if set.
    NeedsEqual,  // A repeated variable needs `part` and `other` to be the same.
    Differs,     // The term has `part` where the left side has `other`.
  };
  const Axiom* axiom;
  Kind kind;
  Expr part{};
  Expr other{};
};

struct StuckTerm {
  enum class Kind {
    Call,
    IllSorted,     // `part` is an argument that is not of sort `wanted`.
    Equality,      // Nothing says whether its sides are equal.
    Constructors,  // The same, and both sides are built by constructors.
    Conditional,
    Unevaluated,  // It is in a lazy place.
  };
  Expr term;
  Kind kind;
  std::vector<NearMiss> misses{};  // The nearest first.
  Expr part{};
  const Sort* wanted = nullptr;
};

// The normal form; null if it takes long to reach.
Expr try_reduce(Engine& engine, const Module& module, const Expr& term);
bool is_connective(const Expr& term);

class Obstacles {
 public:
  Obstacles(Engine& engine, Generators generators)
      : engine_(engine), module_(generators.module()), generators_(std::move(generators)) {}

  // Adds the stuck parts of a normal form, inner ones first, and then those of the conditions that they wait for.
  // `is_lazy` says that the term stands below an operator with a strategy of the user's.
  void examine(const Expr& term, bool is_lazy = false);
  [[nodiscard]] const std::vector<StuckTerm>& stuck() const { return stuck_; }

 private:
  // Whether it is a literal or has a constructor on top.
  [[nodiscard]] bool is_built(const Expr& term) const;
  std::optional<StuckTerm> diagnose(const Expr& term);
  NearMiss compare(const Axiom& axiom, const Expr& term);
  NearMiss compare_shapes(const Axiom& axiom, const Expr& term);
  std::optional<NearMiss> find_shadow(const Axiom& axiom, const Expr& term);
  bool matches(const Expr& pattern, const Expr& term);

  Engine& engine_;
  const Module& module_;
  Generators generators_;
  HashSet<Expr> seen_;
  std::vector<StuckTerm> stuck_;
};

}  // namespace doppio::inspect

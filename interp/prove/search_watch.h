// Runs a reduction again, to learn which searches it makes and what each of them took for false without knowing.
#pragma once

#include "rewrite/engine.h"

namespace doppio {

struct SeenSearch {
  Expr start;      // In normal form.
  Expr target;     // The pattern that it looks for.
  Expr condition;  // After `suchThat`; null if there is none.
  Expr guard;      // The variable after `if`; null if there is none.
  // The operators of what it looks for, apart from those of the start. It tells searches for one property from others.
  std::string property;
  bool is_one_step = false;
  // Its answer says that some step cannot be made: it found nothing, or it found a state with no successor.
  bool denies_steps = false;
  Exprs undecided;  // Conditions of rules, or after `suchThat`.
};

struct WatchedReduction {
  bool holds = false;
  std::vector<SeenSearch> searches;
  std::vector<std::pair<Expr, Expr>> comparisons;  // What `==` took to differ; perhaps only the first few.
};

// What a search is made to answer, if it denies steps and `is_doubtful` says so of it.
enum class Override { None, Opposite, Undecided };

WatchedReduction watch_searches(Engine& engine, const Module& module, const Expr& term, Override override,
                                FunctionRef<bool(const SeenSearch&)> is_doubtful);

}  // namespace doppio

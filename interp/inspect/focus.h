// Rewriting by hand: a term, a chosen part of it, and the conditions that wait to be settled.
// Invariant: the chosen path leads to a subterm of the term, and each pending step's path to one of its own term.
#pragma once

#include "rewrite/engine.h"

namespace doppio {

// Argument positions from the root, counted from 0.
using Path = std::vector<std::size_t>;

struct Selector {
  enum class Kind { Top, Chosen, Arguments, Range, Subset };  // `top`, `subterm`, `(2 1)`, `[2 .. 4]`, `{1, 3}`
  Kind kind = Kind::Top;
  std::vector<std::size_t> numbers{};  // Counted from 1.
  Span span{};
};

// A subterm, in a term that may have been regrouped to make it one.
struct Place {
  Expr whole;
  Path path;

  [[nodiscard]] Expr part() const;
  [[nodiscard]] Expr replaced_by(const Expr& replacement) const;
};

// One way in which an axiom's left side matches a term, or a part of its associative arguments.
struct RuleMatch {
  Substitution bindings;
  Expr result;
  Expr condition;  // Null if there is none.
};
std::optional<RuleMatch> match_rule(Engine& engine, const Module& module, const Axiom& rule, const Expr& term);

class Focus {
 public:
  struct Pending {
    Place place;
    Axiom rule;
    Expr replacement;
    Expr condition;
  };
  enum class Applied { No, Yes, AwaitsCondition };

  explicit Focus(Expr term = {}) : chosen_{std::move(term), {}} {}

  // While a step is pending, this is its condition.
  [[nodiscard]] const Expr& term() const { return chosen_.whole; }
  [[nodiscard]] const Place& chosen() const { return chosen_; }
  [[nodiscard]] std::span<const Pending> pending() const { return pending_; }

  // The selectors as they are written, joined by `of`: the last is taken first.
  [[nodiscard]] Place locate(const Signature& signature, std::span<const Selector> selectors) const;
  void choose(Place place) { chosen_ = std::move(place); }
  void replace(const Place& place, const Expr& replacement) { chosen_ = {place.replaced_by(replacement), {}}; }
  // With `within`, an unconditional rule rewrites each outermost match, and a conditional one waits at the first.
  // With `reduce_conditions`, a conditional rule is applied where its condition reduces to `true`.
  Applied apply(Engine& engine, const Module& module, const Axiom& rule, const Place& place, bool within,
                bool reduce_conditions);
  // If the condition in focus has become `true` or `false`: makes or drops its step, and says which.
  std::optional<bool> settle();

 private:
  Place chosen_;
  std::vector<Pending> pending_;
};

}  // namespace doppio

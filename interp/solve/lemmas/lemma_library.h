// The lemmas that a proof may use: as rules where they simplify, and otherwise by the instances that a case suggests.
#pragma once

#include "solve/lemmas/path_order.h"

namespace doppio::solve {

// Finds the instances of a formula in which some of its calls are among those of a case.
class Triggers {
 public:
  // A call inside one of the `patterns` may also stand for an equal term, if its variables are found elsewhere.
  Triggers(const Values& values, Id formula, std::span<const Id> patterns);

  // Values for some of the variables, or with `whole` for all of them. The larger patterns are matched first.
  [[nodiscard]] std::vector<Replacements> matches(std::span<const Id> calls, bool whole) const;
  void drop(Id pattern) { std::erase(patterns_, pattern); }

 private:
  void extend(std::size_t next, const Replacements& bound, std::span<const Id> calls, bool whole,
              std::vector<Replacements>& found) const;

  const Values* values_;
  std::vector<Id> variables_;
  std::vector<Id> patterns_;
};

class LemmaLibrary {
 public:
  struct Entry {
    Premise statement;
    std::optional<std::size_t> lemma;  // Among the prover's. Otherwise it is a premise of the problem.
    Triggers triggers;                 // For a case in which the rules have been applied,
    Triggers all_triggers;             // and for any other.
  };

  LemmaLibrary(const Values& values, PathOrder& order) : values_(values), terms_(values.terms()), order_(order) {}

  void add(Premise statement, std::optional<std::size_t> lemma);
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // Each is to be used only on the instances that it makes smaller.
  [[nodiscard]] const std::vector<Rewrite>& rules() const { return rules_; }

 private:
  bool add_rule(const Rewrite& rule, Id formula);

  const Values& values_;
  TermPool& terms_;
  PathOrder& order_;
  std::vector<Entry> entries_;
  std::vector<Rewrite> rules_;
};

// Appends the applications in `term` that are not of constructors, inner ones first.
void add_calls(const Values& values, Id term, std::vector<Id>& calls);

}  // namespace doppio::solve

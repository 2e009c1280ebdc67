// How an obligation gets at the statements that it relies on, and at its own induction hypothesis.
#pragma once

#include "prove/audit/fit.h"

namespace doppio::audit {

class Supplier {
 public:
  Supplier(Desk& desk, Statements& statements, Statement& statement, Obligation& obligation);

  // A statement that `formula` is an instance of. The statement itself is one only for smaller values.
  std::optional<Statements::Instance> find(Id formula, const Situation& situation);
  // Whether the statement itself would be one, but for that.
  bool is_circular(Id formula, const Situation& situation);
  // The formula, with a variable for each unknown, as a lemma of its own.
  Statements::Instance as_lemma(Id formula, const Situation& situation, Span span);

  // Records the use, and gives the proof of `formula` from it and from `facts`.
  std::optional<Judgement> use(const Statements::Instance& instance, Id formula, const Situation& situation,
                               const std::vector<Id>& facts, Span span);
  // The goal of the obligation, from the same with witnesses for its existential arguments.
  std::optional<Judgement> by_choice(const Judgement& witnessed, const Situation& situation, Span span);

 private:
  // Those of the values that mean the same all over the obligation.
  Replacements outer_values(const Statement& source, const Replacements& values, const Situation& situation);
  bool is_smaller(const Replacements& values, Id formula, const Situation& situation);
  Id number_in(const Replacements& values, Id formula, const Situation& situation);

  Desk& desk_;
  logic::TermPool& terms_;
  Statements& statements_;
  Statement& statement_;
  Obligation& obligation_;
  std::vector<Id> outer_;  // The unknowns of the obligation.
};

}  // namespace doppio::audit

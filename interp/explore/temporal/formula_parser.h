// Reads temporal formulas and their assertions.
// Invariant: every assertion that it gives speaks of the state through the one variable `state()`.
#pragma once

#include "explore/temporal/formula.h"
#include "module/module.h"
#include "syntax/term_parser.h"

namespace doppio::temporal {

class FormulaParser {
 public:
  // The terms of one command share their on-the-fly variables, which are in `terms`.
  FormulaParser(const Module& module, TermParser& terms, const Sort* state_sort, Formulas& formulas);

  // `where` is for the error if there are no tokens.
  FormulaId formula(TokenSpan tokens, Span where);
  // A Boolean term, or the name of a predicate on states.
  Expr assertion(TokenSpan tokens);
  // `term` with `state()` for its variable of the state's sort.
  [[nodiscard]] Expr about_state(const Expr& term, Span where) const;
  [[nodiscard]] const Expr& state() const { return state_; }

 private:
  FormulaId binary(TokenSpan tokens, Span where, std::size_t level);
  FormulaId unary(TokenSpan tokens, Span where);
  FormulaId bracketed(TokenSpan tokens);
  FormulaId leaf(TokenSpan tokens);
  [[nodiscard]] Tokens separate_operators(TokenSpan tokens) const;

  const Module& module_;
  TermParser& terms_;
  Formulas& formulas_;
  Expr state_;
};

// Appends the variables of `term` that no search and no match in it binds.
void collect_free_variables(const Expr& term, Exprs& variables);
// The predicates of one argument that `tokens` is the name of.
std::vector<const Operator*> predicates_named(const Module& module, TokenSpan tokens);

}  // namespace doppio::temporal

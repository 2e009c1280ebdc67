// Compiles one attempt at one rule: its match, its guards, its condition and its right side.
#pragma once

#include "rewrite/match_compiler.h"
#include "rewrite/shared_calls.h"

namespace doppio {

// An axiom, prepared for compiling. Variants of it may extend the pattern and wrap the right side.
struct Rule {
  const Axiom* axiom;
  Exprs variables;
  Pattern lhs;
  Expr rhs;
  std::vector<bool> needed;           // Of each variable of the axiom's left side.
  std::vector<Substitution> looping;  // Matches on which it does not fire.

  [[nodiscard]] bool is_needed(std::size_t variable) const { return variable >= needed.size() || needed[variable]; }
};

// The variables that the labels of a transition name, as in `[enter :just(I)]`. Each step tells their values.
Exprs labelled_variables(const Axiom& transition);

// Nothing if the left side is not headed by `head` once its identity elements are gone.
std::optional<Rule> prepare_rule(CodeBuilder& code, SymbolId head, const Axiom& axiom);

// Adds a variable for the rest of the collection to the pattern, at one end, and puts it back on the right side.
void extend(CodeBuilder& code, Rule& rule, End end);
// Whether a part of the rule's top collection takes any rest, so that the rule needs no extension there.
bool is_collector(CodeBuilder& code, const Rule& rule, const Pattern& part);

// `match` emits the matching, and returns the label that tries the next match. The code goes on at `fail` if the
// rule does not apply; in the role of steps, always.
using EmitMatch = FunctionRef<Label(MatchCompiler&, Bindings&, Label)>;
struct Attempt {
  Role role = Role::Main;
  bool parts_are_normal = true;  // False if wide variables of the top collection are bound to unreduced parts.
  CallCells cells{};             // Of the calls that it shares with other rules.
};
void compile_attempt(CodeBuilder& code, const Rule& rule, const Attempt& attempt, EmitMatch match, Label fail);

// The sort that callers in an optimistic program take the result of a symbol to have.
SortId promised_sort(const Signature& signature, SymbolId symbol);

}  // namespace doppio

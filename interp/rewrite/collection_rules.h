// Compiles the rules of an associative symbol, which also apply to parts of a longer term.
//
// Both arguments of a call are in normal form, and so is every part of them. A new redex must therefore lie across
// the seam of a sequence, or hold the one element that is being added to a bag; nothing else is looked at again.
#pragma once

#include "rewrite/rule_compiler.h"

namespace doppio {

// For the call f(slot 0, slot 1). In a bag, the second argument is a single element. Falls through if no rule applies.
void compile_join_rule(CodeBuilder& code, Rule rule, Operand swapped);
// The two arguments joined, in the order in which they were written; `swapped` says if they have changed places.
Operand join_arguments(CodeBuilder& code, SymbolId symbol, Operand swapped);
// For a whole collection, which is in normal form as far as its parts go.
void compile_whole_rule(CodeBuilder& code, Rule rule, const Value& whole, Role role);

}  // namespace doppio

// Compiles the rules of a symbol that is not associative to one tree of switches that keeps their order.
// It is a backtracking automaton (Augustsson, 1985), so the code is linear in the size of the patterns.
#pragma once

#include "rewrite/rule_compiler.h"

namespace doppio {

// Each rule's left side has one pattern for each of `arguments`. Falls through if no rule applies; returns whether
// that can happen.
bool compile_decision_tree(CodeBuilder& code, std::span<const Rule> rules, std::span<const Value> arguments, Role role);

}  // namespace doppio

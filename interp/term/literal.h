// The spelling of literals, in both directions.
#pragma once

#include <string>
#include <string_view>

#include "term/signature.h"

namespace doppio {

// The literal that a token spells, if the signature has its sort; otherwise null. Bare words of ID are not included.
Expr read_literal(const Signature& signature, std::string_view token);
// The library module that would make `token` a literal; empty if none would.
std::string_view module_for_literal(std::string_view token);
std::string spell_literal(const Expr& literal);

// The canonical value of a float literal: the shortest text that reads back as the same double.
std::string float_value(double number);
double read_float(std::string_view value);

}  // namespace doppio

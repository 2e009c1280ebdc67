// The operations that the prelude binds to operators with the attribute `builtin: NAME`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace doppio {

enum class Builtin : std::uint8_t {
  None,
  // Logic
  True,
  False,
  And,
  Xor,
  Or,
  Not,
  Implies,
  Iff,
  AndAlso,
  OrElse,
  Conjunction,
  If,
  Equals,
  Identical,
  NotIdentical,
  BehaviourallyEqual,
  Congruent,
  Match,
  HasSort,
  Search,
  Similar,
  // Integers and rationals
  Add,
  Multiply,
  Subtract,
  Quotient,
  Remainder,
  Successor,
  Predecessor,
  Negate,
  Distance,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Divide,
  Divides,
  PositiveDistance,
  PositiveQuotient,
  // Floats
  FloatAdd,
  FloatMultiply,
  FloatSubtract,
  FloatDivide,
  FloatRemainder,
  Exp,
  Log,
  Sqrt,
  Abs,
  Sin,
  Cos,
  Atan,
  Pi,
  FloatLess,
  FloatLessEqual,
  FloatGreater,
  FloatGreaterEqual,
  FloatNear,
  // Characters, strings and quoted identifiers
  CharCode,
  CodeChar,
  Upcase,
  Downcase,
  Capitalize,
  IsGraphic,
  IsAlpha,
  IsUpper,
  IsLower,
  HasCase,
  IsDigit,
  IsAlphanumeric,
  TextEqual,
  TextLess,
  TextLessEqual,
  TextGreater,
  TextGreaterEqual,
  Concatenate,
  Length,
  Substring,
  Prefix,
  CharAt,
  Find,
  FindLast,
  NotFound,
  ToString,
  ToQid,
};

constexpr bool is_connective(Builtin builtin) { return builtin >= Builtin::And && builtin <= Builtin::Iff; }
constexpr bool is_arithmetic(Builtin builtin) {
  return builtin >= Builtin::Add && builtin <= Builtin::PositiveQuotient;
}
constexpr bool is_comparison(Builtin builtin) { return builtin >= Builtin::Less && builtin <= Builtin::GreaterEqual; }
constexpr bool is_float_operation(Builtin builtin) {
  return builtin >= Builtin::FloatAdd && builtin <= Builtin::FloatNear;
}
constexpr bool is_text_operation(Builtin builtin) { return builtin >= Builtin::CharCode; }

std::optional<Builtin> builtin_named(std::string_view name);

}  // namespace doppio

// Arithmetic on integers that are small enough for a machine word, which saves asking the engine.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>

#include "term/builtin.h"

namespace doppio::logic {

// A comparison gives 1 or 0. Nothing for any other operator, or if the result might not fit.
inline std::optional<std::int64_t> on_small_numbers(Builtin builtin, std::int64_t a, std::int64_t b) {
  constexpr std::int64_t kLargest = 999'999'999;
  if (std::abs(a) > kLargest || std::abs(b) > kLargest) return std::nullopt;
  switch (builtin) {
    case Builtin::Add: return a + b;
    case Builtin::Subtract: return a - b;
    case Builtin::Multiply: return a * b;
    case Builtin::Less: return a < b;
    case Builtin::LessEqual: return a <= b;
    case Builtin::Greater: return a > b;
    case Builtin::GreaterEqual: return a >= b;
    default: return std::nullopt;
  }
}

}  // namespace doppio::logic

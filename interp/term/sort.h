// A sort as its module declares it. Its identity is its address; a `Signature` gives it a number and an order.
#pragma once

#include <cstdint>
#include <memory>

#include "support/name.h"
#include "support/source.h"

namespace doppio {

// What the engine knows about a sort of the prelude. Renamed copies of such a sort are the same sort.
enum class SortRole : std::uint8_t {
  None,
  Universal,
  Bool,
  Zero,
  Positive,
  Negative,
  Fraction,
  Nat,
  Int,
  Rat,
  Float,
  Character,
  String,
  Qid,
  Identifier,
  SortName,
};
constexpr std::size_t kSortRoles = static_cast<std::size_t>(SortRole::SortName) + 1;

struct Sort {
  Name name;
  Name module;  // The module or parameter that qualifies it, as in `Elt.X`.
  Span span;
  SortRole role = SortRole::None;
  bool hidden = false;
  bool tight = false;            // Declared in a `mod!`, so it holds nothing but terms.
  const Sort* proper = nullptr;  // For `?S`, which stands for the error sort above S: S.

  // `?S`.
  [[nodiscard]] const Sort* error_sort() const {
    if (proper) return this;
    if (!error)
      error = std::make_shared<const Sort>(Sort{Name("?" + name.str()), module, span, {}, hidden, tight, this});
    return error.get();
  }
  mutable std::shared_ptr<const Sort> error{};
  Name instance{};  // The instance or renaming that made this copy of the sort, as in `LIST(X <= NAT)`.
};

struct Subsort {
  const Sort* lower;
  const Sort* upper;
  Span span;
};

// `*Cosmos*`, which is above every sort.
inline const Sort* universal_sort() {
  static const Sort universal{Name("*Cosmos*"), {}, {}, SortRole::Universal};
  return &universal;
}

}  // namespace doppio

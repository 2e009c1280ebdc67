// Patterns, prepared for matching: flattened, with numbered variables, and with what each part can stand for.
#pragma once

#include "term/terms.h"

namespace doppio {

struct Pattern {
  enum class Kind : std::uint8_t {
    Variable,
    Literal,
    Free,      // No equational attributes that matter to matching; constants too.
    Pair,      // Commutative, or with an identity, but not associative.
    Sequence,  // Associative.
    Bag,       // Associative and commutative.
  };
  Kind kind = Kind::Variable;
  SymbolId symbol = SymbolId::Variable;
  SortId sort = SortId::Universal;  // Of a variable.
  std::size_t variable = 0;
  Term literal{};
  std::vector<Pattern> args{};
  // As a part of a collection:
  bool wide = false;       // It can stand for two or more elements.
  bool optional = false;   // It can stand for none.
  bool extension = false;  // It is not in the user's pattern, but takes what that leaves over.

  [[nodiscard]] bool is_variable() const { return kind == Kind::Variable; }
  [[nodiscard]] bool is_single_element() const { return !wide && !optional; }
  [[nodiscard]] std::size_t occurrences(std::size_t of_variable) const;
  friend bool operator==(const Pattern&, const Pattern&) = default;
};

// Numbers the variables by their places in `variables`, adding those that are new. Literals are kept in `arena`.
Pattern make_pattern(Terms& terms, Arena& arena, const Expr& expr, Exprs& variables);
// A new variable for the part of a collection of `symbol` that a pattern leaves over.
Pattern make_extension(Terms& terms, SymbolId symbol, Exprs& variables);
// Whether every part of a well-sorted collection of `symbol` has the sort.
bool holds_all_parts(const Signature& signature, SymbolId symbol, SortId sort);

}  // namespace doppio

// Terms in the other shapes that `set print` and `show tree` ask for.
#pragma once

#include "syntax/printer.h"

namespace doppio {

enum class PrintMode : std::uint8_t { Normal, Fancy, Tree, SExpression };

struct TermStyle {
  PrintMode mode = PrintMode::Normal;
  std::uint64_t depth = 0;  // What lies deeper is shown as `...`; 0 is no limit.
};

// `(t):S`. In tree mode the tree follows on further lines.
std::string styled_term(const Scope& scope, const TermStyle& style, const Expr& term,
                        std::optional<SortId> sort = std::nullopt);

struct Outline {
  std::string label;
  std::vector<Outline> parts{};
};
// One line for each node, each ended by a newline.
std::string outline_text(const Outline& outline);
std::string term_tree(const Scope& scope, const Expr& term, bool with_sorts = false);

}  // namespace doppio

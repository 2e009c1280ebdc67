// What the form of a search predicate says: `t =(n,m)=>* p suchThat c {e} withStateEq q` and its abbreviations.
#pragma once

#include <optional>

#include "term/operator.h"

namespace doppio {

struct SearchForm {
  enum class Reach { ZeroOrMore, OneOrMore, Final };
  Reach reach = Reach::ZeroOrMore;
  bool one_solution = false;
  // Argument positions. The start state is the first.
  std::size_t pattern = 0;
  std::optional<std::size_t> solutions{};
  std::optional<std::size_t> depth{};
  std::optional<std::size_t> guard{};  // The variable after `if`.
  std::optional<std::size_t> such_that{};
  std::optional<std::size_t> shown{};
  std::optional<std::size_t> state_equality{};
};

SearchForm search_form_of(const Operator& op);

}  // namespace doppio

// Tokens, and searches in a run of them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/name.h"
#include "support/source.h"

namespace doppio {

struct Token {
  Name text;  // Empty at the end of the input.
  bool starts_line = false;
  Span span;

  [[nodiscard]] std::string_view view() const { return text.view(); }
  [[nodiscard]] bool is(std::string_view word) const { return view() == word; }
  [[nodiscard]] bool at_end() const { return text.empty(); }
  [[nodiscard]] bool is_string() const { return view().starts_with('"'); }
  // +1 for an opening bracket of any shape, -1 for a closing one.
  [[nodiscard]] int nesting() const;
  // One of `( ) [ ] { } , ;`.
  [[nodiscard]] bool is_punctuation() const;
  // The token made of the characters from `offset` on.
  [[nodiscard]] Token suffix(std::size_t offset) const;
  [[nodiscard]] Token prefix(std::size_t length) const;
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

Span span_of(TokenSpan tokens);
// The tokens, with a space wherever the source has white space.
std::string text_of(TokenSpan tokens);
// The index of the first `word` outside parentheses, from `from` on; the size if there is none.
std::size_t find_outside_parentheses(TokenSpan tokens, std::string_view word, std::size_t from = 0);
// The index of the bracket that closes the one at `open`; the size if there is none.
std::size_t find_closing(TokenSpan tokens, std::size_t open);

}  // namespace doppio

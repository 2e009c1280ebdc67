#include "syntax/token.h"

namespace doppio {

int Token::nesting() const {
  const std::string_view word = view();
  if (word.size() != 1) return 0;
  if (word[0] == '(' || word[0] == '[' || word[0] == '{') return 1;
  return word[0] == ')' || word[0] == ']' || word[0] == '}' ? -1 : 0;
}

bool Token::is_punctuation() const { return nesting() != 0 || is(",") || is(";"); }

Token Token::suffix(std::size_t offset) const {
  return {Name(view().substr(offset)), false, {span.file, span.begin + static_cast<std::uint32_t>(offset), span.end}};
}

Token Token::prefix(std::size_t length) const {
  return {Name(view().substr(0, length)),
          starts_line,
          {span.file, span.begin, span.begin + static_cast<std::uint32_t>(length)}};
}

Span span_of(TokenSpan tokens) { return tokens.empty() ? Span{} : tokens.front().span.through(tokens.back().span); }

std::string text_of(TokenSpan tokens) {
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i].span.begin != tokens[i - 1].span.end) text += ' ';
    text += tokens[i].view();
  }
  return text;
}

std::size_t find_outside_parentheses(TokenSpan tokens, std::string_view word, std::size_t from) {
  static const Name open("(");
  static const Name close(")");
  const Name wanted(word);
  int depth = 0;
  for (std::size_t i = from; i < tokens.size(); ++i) {
    if (depth == 0 && tokens[i].text == wanted) return i;
    depth += static_cast<int>(tokens[i].text == open) - static_cast<int>(tokens[i].text == close);
  }
  return tokens.size();
}

std::size_t find_closing(TokenSpan tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    depth += tokens[i].nesting();
    if (depth == 0) return i;
  }
  return tokens.size();
}

}  // namespace doppio

#include "syntax/reader.h"

#include <fmt/format.h>

#include "support/budget.h"
#include "support/unicode.h"

namespace doppio {

std::string explain_odd_bytes(std::string_view word) {
  if (contains(word, '\0')) return "there is a zero byte here: the file is binary or UTF-16; save it as UTF-8";
  return explain_characters(word);
}

bool Reader::is_comment(const Token& token) const {
  const std::string_view word = token.view();
  if (!starts_comment(word) || vocabulary_.contains(token.text)) return false;
  return word.find_first_not_of("-*>") == std::string_view::npos;
}

const Token& Reader::peek() {
  while (is_comment(lexer_.peek())) {
    lexer_.rewind_to(lexer_.peek());
    lexer_.rest_of_line();
  }
  return lexer_.peek();
}

Token Reader::next() {
  peek();
  return lexer_.next();
}

bool Reader::accept(std::string_view word) {
  if (!peek().is(word)) return false;
  lexer_.next();
  return true;
}

void Reader::fail_expecting(std::string_view what) {
  const Token found = peek();
  const Span where = found.starts_line ? lexer_.after_last() : found.span;
  const std::string shown = found.at_end() ? "the end of the input" : quote(found.view());
  throw Error(where, fmt::format("expected {}, but found {}", what, shown), explain_odd_bytes(found.view()));
}

Token Reader::expect(std::string_view word, std::string_view purpose) {
  if (!peek().is(word)) fail_expecting(fmt::format("`{}` {}", word, purpose));
  return lexer_.next();
}

Token Reader::word(std::string_view what) {
  if (const Token& token = peek(); token.at_end() || token.is_punctuation() || token.is(".")) fail_expecting(what);
  return lexer_.next();
}

bool Reader::line_continues() {
  return lexer_.line_continues() && !lexer_.peek().starts_line && !starts_comment(lexer_.peek().view());
}

bool Reader::accept_on_line(std::string_view word) { return line_continues() && accept(word); }

bool Reader::attributes_follow() {
  if (lexer_.awaits_input()) return false;
  // An echoed comment is left for whoever reads the next declaration.
  while (starts_comment(lexer_.peek().view()) && !starts_echo(lexer_.peek().view())) {
    lexer_.rewind_to(lexer_.peek());
    lexer_.rest_of_line();
    if (lexer_.awaits_input()) return false;
  }
  return lexer_.peek().is("{");
}

Tokens Reader::line() {
  Tokens tokens;
  while (line_continues() && !accept(".")) tokens.push_back(lexer_.next());
  return tokens;
}

bool Reader::begins_next_statement(const Token& token) const {
  return token.starts_line &&
         is_one_of(token.view(),
                   {"eq",     "ceq",  "cq",   "beq",  "bceq",   "trans",   "ctrans",  "op",     "ops",
                    "var",    "vars", "pred", "red",  "reduce", "parse",   "exec",    "open",   "close",
                    "select", "mod",  "mod!", "mod*", "module", "module!", "module*", "verify", "lemma"}) &&
         !vocabulary_.contains(token.text);
}

Tokens Reader::until_period(const Token& start) {
  Tokens tokens;
  SmallVector<Span, 8> open;
  int braces = 0;
  for (;;) {
    budget::poll();
    const Token token = peek();
    const std::string_view word = token.view();
    const char single = word.size() == 1 ? word[0] : '\0';
    if (single == '.' && open.empty()) {
      lexer_.next();
      return tokens;
    }
    braces += static_cast<int>(single == '{') - static_cast<int>(single == '}');
    const bool ends_module = single == '}' && braces < 0 && (token.starts_line || !vocabulary_.contains(token.text));
    if (token.at_end() || ends_module || (!tokens.empty() && begins_next_statement(token))) break;
    if (single == '(') open.push_back(token.span);
    if (single == ')') {
      if (open.empty()) throw Error(token.span, "this `)` closes nothing");
      open.pop_back();
    }
    tokens.push_back(lexer_.next());
  }
  if (!open.empty()) throw Error(open.back(), "this `(` is never closed");
  const bool glued = !tokens.empty() && tokens.back().view().ends_with('.');
  throw Error(lexer_.after_last(), fmt::format("a period is missing at the end of this {}", quote(start.view())),
              glued ? "put a space before the period" : "");
}

Tokens Reader::until_closing(const Token& open) {
  Tokens tokens;
  for (int depth = 1;;) {
    const Token token = next();
    if (token.at_end()) throw Error(open.span, fmt::format("this {} is never closed", quote(open.view())));
    depth += token.nesting();
    if (depth == 0) return tokens;
    tokens.push_back(token);
  }
}

void Reader::recover(const Token& start, FunctionRef<bool(const Token&)> is_keyword) {
  for (;;) {
    budget::poll();
    if (lexer_.awaits_input()) return;
    const Token token = lexer_.peek();
    if (token.at_end() || (token.starts_line && token.span.begin > start.span.begin && is_keyword(token))) return;
    lexer_.rewind_to(token);
    lexer_.rest_of_line();
  }
}

}  // namespace doppio

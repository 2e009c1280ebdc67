// What every command and declaration is read with: the lexer without comments, and the common phrases.
#pragma once

#include "support/containers.h"
#include "support/diagnostic.h"
#include "syntax/lexer.h"

namespace doppio {

// The words that have been declared, anywhere in the session, as a token of an operator or as a variable.
// Inside a term such a word is never taken for the start of a comment or of the next command.
using Vocabulary = HashSet<Name>;

class Reader {
 public:
  Reader(const SourceFile& file, Vocabulary& vocabulary, LineSupplier more_lines = {}, bool typed = false)
      : lexer_(file, std::move(more_lines), typed), vocabulary_(vocabulary) {}

  // The next token that is not part of a comment.
  const Token& peek();
  Token next();
  bool accept(std::string_view word);
  // `purpose` completes the sentence "expected `word` ...".
  Token expect(std::string_view word, std::string_view purpose);
  // A token that is not punctuation or a period. `what` completes "expected ...".
  Token word(std::string_view what);
  [[noreturn]] void fail_expecting(std::string_view what);

  // Whether a token that is not a comment follows on this line.
  bool line_continues();
  // Consumes `word` only if it is on this line, so that a finished command does not wait for more input.
  bool accept_on_line(std::string_view word);
  // Whether `{` comes next. At a terminal it does not look beyond the line.
  bool attributes_follow();
  // The tokens up to the end of the line, without a final period.
  Tokens line();
  // The tokens up to the next period outside parentheses, which is consumed. `start` is the keyword, for errors.
  Tokens until_period(const Token& start);
  // The tokens up to the bracket that matches `open`, which was just read; that bracket is consumed.
  Tokens until_closing(const Token& open);

  // After an error in what began at `start`: goes on to the next line that starts with a keyword.
  void recover(const Token& start, FunctionRef<bool(const Token&)> is_keyword);

  Lexer& lexer() { return lexer_; }
  [[nodiscard]] bool is_declared(Name word) const { return vocabulary_.contains(word); }
  void declare(Name word) { vocabulary_.insert(word); }

 private:
  [[nodiscard]] bool is_comment(const Token& token) const;
  [[nodiscard]] bool begins_next_statement(const Token& token) const;

  Lexer lexer_;
  Vocabulary& vocabulary_;
};

// Why a word that looks right is not: a full-width space or bytes that are not text. Empty for an ordinary word.
std::string explain_odd_bytes(std::string_view word);

}  // namespace doppio

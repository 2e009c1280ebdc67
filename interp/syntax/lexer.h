// Cuts source into tokens. A token ends only at white space or at one of `( ) [ ] { } , ;`.
// Line comments are keywords in CafeOBJ, so the lexer only says what they look like; the reader skips them.
#pragma once

#include <functional>

#include "support/containers.h"
#include "syntax/token.h"

namespace doppio {

// Appends at least one more line to the file, or returns false. The argument says whether a command is unfinished.
using LineSupplier = std::function<bool(bool)>;

class Lexer {
 public:
  explicit Lexer(const SourceFile& file, LineSupplier more_lines = {}, bool typed = false);

  const Token& peek();
  Token next();
  // Whether another token follows on this line. It never asks for more input.
  bool line_continues();
  // Whether the next token would have to be typed first, and the command so far could be complete.
  [[nodiscard]] bool awaits_input() const;
  // Consumes the rest of the line as it stands, and gives its place, without white space at the ends.
  Span rest_of_line();
  // Makes `token`, which was read earlier or is a suffix of such a token, the next one.
  void rewind_to(const Token& token);
  // Drops all that has been supplied and not yet read.
  void discard_input();
  // Consumes one Lisp datum.
  void skip_lisp_form();

  // Where the last consumed token ended.
  [[nodiscard]] Span after_last() const { return {&file_, last_end_, last_end_}; }
  [[nodiscard]] bool after_period() const { return after_period_; }
  [[nodiscard]] const SourceFile& file() const { return file_; }
  void set_between_commands(bool between) { between_commands_ = between; }
  [[nodiscard]] ScopedValue<bool> enter_module() { return {inside_module_, true}; }

 private:
  bool has_byte(std::size_t offset);
  void skip_space();
  Token scan();
  std::size_t end_of_string(std::size_t begin);
  [[nodiscard]] Span span(std::size_t begin, std::size_t end) const;

  const SourceFile& file_;
  LineSupplier more_lines_;
  bool typed_;  // A person is typing the lines, and waits for an answer to each.
  std::size_t offset_ = 0;
  std::uint32_t last_end_ = 0;
  bool at_line_start_ = true;
  bool between_commands_ = true;
  bool inside_module_ = false;
  bool after_period_ = false;
  bool peeked_ = false;
  Token lookahead_;
};

// `--`, `**`, and any longer word that starts so.
inline bool starts_comment(std::string_view word) { return word.starts_with("--") || word.starts_with("**"); }
inline bool starts_echo(std::string_view word) { return word.starts_with("-->") || word.starts_with("**>"); }

}  // namespace doppio

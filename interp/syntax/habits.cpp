#include "syntax/habits.h"

#include "support/containers.h"

namespace doppio {

std::string_view hint_for_foreign_operator(std::string_view word) {
  if (is_one_of(word, {"!=", "/=", "<>", "=\\="})) return "write `not (a = b)`, or `a =/= b` to compare normal forms";
  if (is_one_of(word, {"&&", "||", "!", "\\/", "~", "->"}))
    return "the connectives are `not`, `and`, `or`, `xor`, `implies` and `iff`";
  if (is_one_of(word, {"mod", "%", "div"})) return "the quotient and the remainder are `quo` and `rem`";
  if (word == "-") return "subtraction is in INT; NAT has the distance `sd(m, n)` and the predecessor `p`";
  if (word == "/") return "division is in RAT and FLOAT; whole numbers have `quo`";
  if (is_one_of(word, {"+", "*", "<", "<=", ">", ">="})) return "for the built-in numbers, import NAT or INT";
  if (word == "=<") return "write `<=`";
  if (word == ":") return "a variable is declared on the fly with no spaces, as in `N:Nat`";
  if (is_one_of(word, {"endif", "elif"})) return "a conditional is `if C then A else B fi`";
  if (word.starts_with("//") || word.starts_with("/*")) return "a comment starts with `--` and a space";
  return {};
}

std::string_view hint_for_foreign_keyword(std::string_view word) {
  if (word.starts_with("//") || word.starts_with("/*") || is_one_of(word, {"#", "%", ";"}))
    return "a comment starts with `--` and a space";
  if (is_one_of(word, {"sort", "sorts", "subsort", "subsorts"})) return "sorts are declared in brackets: `[A B < C]`";
  if (is_one_of(word, {"fmod", "fth", "th", "obj", "endfm", "endm"})) return "a module is written `mod! NAME { ... }`";
  if (is_one_of(word, {"import", "include"})) return "`pr(MODULE)` imports a module, and `in FILE` reads a file";
  if (is_one_of(word, {"rew", "rewrite"})) return "`exec TERM .` rewrites with transitions";
  if (word == "search") return "a search is a term: `red START =(1,*)=>* PATTERN .`";
  if (is_one_of(word, {"exit", "bye"})) return "`quit` leaves";
  if (is_one_of(word, {"red", "reduce", "exec", "parse", "open", "select"}))
    return "a command cannot stand inside a module; end the module with `}` first";
  return {};
}

}  // namespace doppio

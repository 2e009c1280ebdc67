#include "shell/lsp/colouring.h"

#include "shell/command.h"
#include "shell/lsp/addresses.h"
#include "syntax/declaration_reader.h"

namespace doppio::lsp {
namespace {

// As in `kTokenTypes`.
enum class TokenType { Keyword, Comment, String, Number, Sort, Module, Operator, Variable };

bool is_numeral(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) != 0 &&
         word.find_first_not_of("0123456789./") == std::string_view::npos;
}

class Painter {
 public:
  Painter(Analysis& analysis, const std::string& text)
      : file_{"", text}, declared_(analysis.library().vocabulary()), passages_(text.size()) {
    for (const Passage& passage : analysis.index().passages)
      std::fill(passages_.begin() + passage.span.begin, passages_.begin() + passage.span.end, &passage);
    for (const Definition& definition : analysis.index().definitions) modules_.insert(definition.name.text);
    for (const PreludeFile& file : prelude_files()) modules_.insert(Name(file.module));
  }

  std::vector<std::size_t> paint() {
    Lexer lexer(file_);
    std::size_t done = 0;
    try {
      for (Token previous, token = lexer.next(); !token.at_end(); token = lexer.next()) {
        add(done, token.span.begin, TokenType::Comment);  // The lexer passes over nothing else but white space.
        if (starts_comment(token.view()) && !declared_.contains(token.text)) {
          lexer.rewind_to(token);
          done = lexer.rest_of_line().end;
          add(token.span.begin, done, TokenType::Comment);
          continue;
        }
        paint_word(token, previous);
        done = token.span.end;
        previous = token;
      }
      add(done, file_.text.size(), TokenType::Comment);
    } catch (const Error& unclosed) {
      const Span opening = unclosed.diagnostic().span;
      add(done, opening.begin, TokenType::Comment);
      add(opening.begin, file_.text.size(), opening.text() == "\"" ? TokenType::String : TokenType::Comment);
    }
    return std::move(data_);
  }

 private:
  void paint_word(const Token& token, const Token& previous) {
    if (token.is_punctuation() || token.is(".")) return;
    if (const std::optional<TokenType> type = type_of(token, previous))
      return add(token.span.begin, token.span.end, *type);
    const std::size_t colon = token.view().find(':', 1);
    if (colon == std::string_view::npos || !is_sort(token.suffix(colon + 1))) return;
    add(token.span.begin, token.span.begin + colon, TokenType::Variable);
    add(token.span.begin + colon + 1, token.span.end, TokenType::Sort);
    local_variables_.insert(token.prefix(colon).text);
  }

  [[nodiscard]] const Passage* passage_of(const Token& token) const {
    return token.span.begin < passages_.size() ? passages_[token.span.begin] : nullptr;
  }

  [[nodiscard]] bool is_sort(const Token& token) const {
    const Passage* passage = passage_of(token);
    try {
      return passage && passage->scope && !passage->scope->find_sorts(token.view()).empty();
    } catch (const Error&) {
      return false;  // The module is too broken to have sorts, which the diagnostics say.
    }
  }

  std::optional<TokenType> type_of(const Token& token, const Token& previous) {
    const std::string_view word = token.view();
    const Passage* passage = passage_of(token);
    const bool is_declared = declared_.contains(token.text);
    const bool follows_statement = previous.at_end() || is_one_of(previous.view(), {".", "{", "}", "close"});
    const bool is_inside_term = passage && !passage->terms.empty() && passage->span.begin < token.span.begin;
    if (token.is_string()) return TokenType::String;
    if ((follows_statement || token.starts_line) && !(is_declared && is_inside_term) &&
        (find_command(token.text) || is_declaration_keyword(word))) {
      local_variables_.clear();
      return TokenType::Keyword;
    }
    if (word == "in" && find_command(previous.text) && (!is_declared || previous.starts_line))
      return TokenType::Keyword;
    if (passage && passage->names_modules && modules_.contains(token.text)) return TokenType::Module;
    if (is_numeral(word)) return TokenType::Number;
    if (local_variables_.contains(token.text)) return TokenType::Variable;
    if (passage && passage->scope && passage->scope->lookup(token.text)) return TokenType::Variable;
    if (is_sort(token)) return TokenType::Sort;
    if (modules_.contains(token.text) && !is_declared) return TokenType::Module;
    if (word.find(':', 1) != std::string_view::npos && is_sort(token.suffix(word.find(':', 1) + 1)))
      return std::nullopt;
    if (is_declared || contains(word, '_')) return TokenType::Operator;
    const bool is_inner_keyword =
        is_one_of(word, {"from", "to", "infer", "assuming", "constr", "assoc", "comm", "idem",
                         "id:", "prec:", "strat:", "memo", "l-assoc", "r-assoc", "owise", ":nonexec"});
    return is_inner_keyword || is_declaration_keyword(word) ? std::optional(TokenType::Keyword) : std::nullopt;
  }

  // A token of the protocol lies on one line.
  void add(std::size_t begin, std::size_t end, TokenType type) {
    const std::string_view text = std::string_view(file_.text).substr(0, end);
    while ((begin = text.find_first_not_of(" \t\r\n\f\v", begin)) != std::string_view::npos) {
      const std::size_t stop = text.find_last_not_of(" \t", std::min(text.find_first_of("\r\n", begin), end) - 1) + 1;
      // Counting on from the last token keeps a long line linear.
      const Point step = Lines(text.substr(last_, begin - last_)).point_at(begin - last_);
      const std::size_t length = Lines(text.substr(begin, stop - begin)).point_at(stop - begin).character;
      data_.insert(data_.end(), {step.line, step.character, length, static_cast<std::size_t>(type), 0});
      last_ = std::exchange(begin, stop);
    }
  }

  SourceFile file_;
  const Vocabulary& declared_;
  std::vector<const Passage*> passages_;  // The innermost, for each byte.
  HashSet<Name> modules_;
  HashSet<Name> local_variables_;  // Those declared on the fly in this statement.
  std::vector<std::size_t> data_;
  std::size_t last_ = 0;
};

}  // namespace

std::vector<std::size_t> semantic_tokens(Analysis& analysis, const std::string& text) {
  return Painter(analysis, text).paint();
}

}  // namespace doppio::lsp

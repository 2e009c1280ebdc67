#include "prove/citp/maude_terms.h"

#include "support/budget.h"

namespace doppio::citp::cimpa {
namespace {

// Maude puts a backquote before a bracket or a comma in a name, and for a space.
std::string without_breaks(std::string_view name) {
  std::string plain(name);
  std::erase_if(plain, [](char letter) { return letter == '`' || letter == ' '; });
  return plain;
}

// The lexer cuts a name at the brackets and commas in it.
std::size_t end_of_name(TokenSpan tokens) {
  std::size_t end = 1;
  for (; end < tokens.size() && tokens[end - 1].span.end == tokens[end].span.begin; ++end) {
    const bool is_quoted = tokens[end - 1].view().ends_with('`');
    const bool goes_on =
        end > 1 && tokens[end - 2].view().ends_with('`') && tokens[end].nesting() == 0 && !tokens[end].is(",");
    if (!is_quoted && !goes_on) break;
  }
  return end;
}

class Translator {
 public:
  explicit Translator(const Module& module) : module_(module) {}

  void add(TokenSpan tokens) {
    budget::poll();
    while (!tokens.empty()) {
      const std::size_t used = add_application(tokens);
      if (used == 0) add_word(tokens[0]);
      tokens = tokens.subspan(std::max<std::size_t>(used, 1));
    }
  }

  Tokens out;

 private:
  void put(std::string_view text, const Token& place) { out.push_back({Name(text), false, place.span}); }

  void add_word(const Token& word) {
    const std::string_view text = word.view();
    const std::size_t dot = text.rfind('.');
    const bool is_qualified = dot != std::string_view::npos && dot > 0 && !module_.lookup(word.text) &&
                              module_.signature().named(word.text).empty() &&
                              !module_.signature().named(Name(text.substr(0, dot))).empty() &&
                              !module_.find_sorts(text.substr(dot + 1)).empty();
    if (!is_qualified) return out.push_back(word);
    const std::string sort = ":" + std::string(text.substr(dot + 1));
    for (const std::string_view part : std::to_array<std::string_view>({"(", "(", text.substr(0, dot), ")", sort, ")"}))
      put(part, word);
  }

  // How many of the tokens it takes; none unless they start with a mixfix operator in prefix form.
  std::size_t add_application(TokenSpan tokens) {
    const std::size_t open = end_of_name(tokens);
    if (open == tokens.size() || !tokens[open].is("(")) return 0;
    std::string name;
    for (const Token& part : tokens.first(open)) name += without_breaks(part.view());
    if (name.find('_') == std::string::npos) return 0;
    std::vector<TokenSpan> args;
    std::size_t next = open + 1;
    std::size_t start = next;
    for (int depth = 0; depth >= 0; next += end_of_name(tokens.subspan(next))) {
      if (next >= tokens.size()) return 0;
      depth += tokens[next].nesting();
      if (depth > 0 || (depth == 0 && !tokens[next].is(","))) continue;
      args.push_back(tokens.subspan(start, next - start));
      start = next + 1;
    }
    for (const Operator* op : module_.signature().operators()) {
      const bool is_chain = op->attributes.assoc && op->arity() == 2 && args.size() > 2;
      if (!op->is_mixfix() || (op->arity() != args.size() && !is_chain) || without_breaks(op->name.view()) != name)
        continue;
      write(*op, args, tokens[0]);
      return next;
    }
    return 0;
  }

  // The last place takes the arguments that an associative operator has over.
  void write(const Operator& op, std::span<const TokenSpan> args, const Token& place) {
    budget::poll();
    put("(", place);
    std::size_t filled = 0;
    for (const Name word : op.form) {
      if (!word.empty()) {
        put(word.view(), place);
      } else if (++filled == op.arity() && args.size() > filled) {
        write(op, args.subspan(filled - 1), place);
      } else {
        put("(", place);
        add(args[filled - 1]);
        put(")", place);
      }
    }
    put(")", place);
  }

  const Module& module_;
};

}  // namespace

Tokens in_mixfix(const Module& module, TokenSpan tokens) {
  Translator translator(module);
  translator.add(tokens);
  return std::move(translator.out);
}

}  // namespace doppio::citp::cimpa

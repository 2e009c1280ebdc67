#include "syntax/declaration_reader.h"

#include <fmt/format.h>

#include <charconv>

#include "support/budget.h"
#include "syntax/habits.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

struct AxiomKeyword {
  std::string_view word;
  AxiomKind kind;
  bool conditional;
  bool behavioural;
};

constexpr auto kAxiomKeywords = std::to_array<AxiomKeyword>({
    {"eq", AxiomKind::Equation, false, false},      {"ceq", AxiomKind::Equation, true, false},
    {"cq", AxiomKind::Equation, true, false},       {"beq", AxiomKind::Equation, false, true},
    {"bq", AxiomKind::Equation, false, true},       {"bceq", AxiomKind::Equation, true, true},
    {"bcq", AxiomKind::Equation, true, true},       {"cbeq", AxiomKind::Equation, true, true},
    {"cbq", AxiomKind::Equation, true, true},       {"trans", AxiomKind::Transition, false, false},
    {"trns", AxiomKind::Transition, false, false},  {"tr", AxiomKind::Transition, false, false},
    {"rl", AxiomKind::Transition, false, false},    {"rule", AxiomKind::Transition, false, false},
    {"ctrans", AxiomKind::Transition, true, false}, {"ctrns", AxiomKind::Transition, true, false},
    {"ctr", AxiomKind::Transition, true, false},    {"crl", AxiomKind::Transition, true, false},
    {"crule", AxiomKind::Transition, true, false},  {"btrans", AxiomKind::Transition, false, true},
    {"btrns", AxiomKind::Transition, false, true},  {"btr", AxiomKind::Transition, false, true},
    {"brl", AxiomKind::Transition, false, true},    {"brule", AxiomKind::Transition, false, true},
    {"bctrans", AxiomKind::Transition, true, true}, {"bctrns", AxiomKind::Transition, true, true},
    {"bctr", AxiomKind::Transition, true, true},    {"bcrl", AxiomKind::Transition, true, true},
    {"bcrule", AxiomKind::Transition, true, true},
});

constexpr auto kOtherKeywords = std::to_array<std::string_view>(
    {"[",      "*",          "op",  "ops",       "bop",  "bops",      "pred", "preds", "bpred",
     "bpreds", "pd",         "pds", "bpd",       "bpds", "var",       "vars", "let",   "#define",
     "pr",     "protecting", "ex",  "extending", "inc",  "including", "us",   "using"});

const AxiomKeyword* axiom_keyword(std::string_view word) {
  const auto found = std::ranges::find(kAxiomKeywords, word, &AxiomKeyword::word);
  return found == kAxiomKeywords.end() ? nullptr : &*found;
}

int read_integer(Reader& reader, std::string_view what, int lowest, int highest) {
  const Token token = reader.word(what);
  const std::string_view text = token.view();
  int value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size() || value < lowest || value > highest) {
    throw Error(token.span, fmt::format("expected {} from {} to {}, but found {}", what, lowest, highest, quote(text)));
  }
  return value;
}

SortDecl read_sorts(Reader& reader, const Token& keyword) {
  SortDecl decl;
  decl.hidden = keyword.is("*");
  if (decl.hidden) reader.expect("[", "to begin the hidden sorts");
  decl.chains.emplace_back(1);
  while (!reader.accept("]")) {
    if (reader.accept(",")) {
      decl.chains.emplace_back(1);
    } else if (reader.accept("<")) {
      if (decl.chains.back().back().empty()) throw Error(reader.lexer().after_last(), "expected a sort before `<`");
      decl.chains.back().emplace_back();
    } else {
      if (const Token& token = reader.peek(); token.is(":") || token.is("="))
        reader.fail_expecting("`]` to end the sorts");
      decl.chains.back().back().push_back(reader.word("a sort or `]`"));
    }
  }
  if (decl.hidden) reader.expect("*", "to end the hidden sorts");
  return decl;
}

// `builtin-sort NAME ROLE` ties a sort to the literals or the logic that the engine knows.
SortDecl read_builtin_sort(Reader& reader) {
  static constexpr auto kRoles =
      std::to_array<std::string_view>({"", "", "bool", "zero", "positive", "negative", "fraction", "nat", "int", "rat",
                                       "float", "character", "string", "qid", "identifier", "sort-name"});
  static_assert(kRoles.size() == kSortRoles);
  SortDecl decl{{{{reader.word("a sort")}}}};
  const Token role = reader.word("a role");
  if (!contains(kRoles, role.view())) throw Error(role.span, fmt::format("unknown role {}", quote(role.view())));
  decl.role = static_cast<SortRole>(std::ranges::find(kRoles, role.view()) - kRoles.begin());
  return decl;
}

void read_attribute_value(Reader& reader, const Token& name, OpDecl& decl) {
  Attributes& attributes = decl.attributes;
  if (name.is("prec") || name.is("precedence")) {
    constexpr int kFarOut = 999'999;
    const Span place = reader.peek().span;
    const int precedence = read_integer(reader, "a number", -kFarOut, kFarOut);
    if (precedence >= 0 && precedence <= kMaxPrecedence) {
      attributes.precedence = precedence;
    } else {
      decl.bad_precedence = place;
    }
  } else if (name.is("id") || name.is("idr")) {
    attributes.identity_use = name.is("id") ? IdentityUse::Matching : IdentityUse::Rewriting;
    const Token first = reader.next();
    if (first.at_end() || first.nesting() < 0) throw Error(name.span, "expected the identity element after this");
    decl.identity = first.nesting() > 0 ? reader.until_closing(first) : Tokens{first};
    if (first.nesting() > 0 && !first.is("(")) {
      decl.identity.insert(decl.identity.begin(), first);
      decl.identity.push_back({Name(first.is("[") ? "]" : "}"), false, first.span});
    }
  } else if (name.is("strat") || name.is("strategy")) {
    const int arity = static_cast<int>(decl.arguments.size());
    reader.expect("(", "to begin the strategy");
    attributes.strategy.emplace();
    while (!reader.accept(")"))
      attributes.strategy->push_back(read_integer(reader, "an argument position", -arity, arity));
  } else {
    const Token value = reader.word("the name of a built-in");
    const std::optional<Builtin> builtin = builtin_named(value.view());
    if (!builtin) throw Error(value.span, fmt::format("unknown built-in {}", quote(value.view())));
    attributes.builtin = *builtin;
  }
}

void read_attributes(Reader& reader, OpDecl& decl) {
  static constexpr auto kKnown = std::to_array<std::string_view>(
      {"assoc", "comm", "idem", "constr", "memo", "coherent", "l-assoc", "r-assoc", "prec:", "id:", "idr:", "strat:"});
  Attributes& attributes = decl.attributes;
  while (!reader.accept("}")) {
    if (reader.accept(",")) continue;
    const Token token = reader.word("an attribute or `}`");
    const std::string_view word = token.view();
    const std::size_t colon = word.find(':');
    if (is_one_of(word.substr(0, colon), {"prec", "precedence", "id", "idr", "strat", "strategy", "builtin"})) {
      if (colon == std::string_view::npos) reader.accept(":");
      if (colon < word.size() - 1) reader.lexer().rewind_to(token.suffix(colon + 1));
      read_attribute_value(reader, token.prefix(std::min(colon, word.size())), decl);
    } else if (is_one_of(word, {"assoc", "associative"})) {
      attributes.assoc = true;
    } else if (is_one_of(word, {"comm", "commutative", "commu"})) {
      attributes.comm = true;
    } else if (is_one_of(word, {"idem", "idempotent"})) {
      attributes.idem = true;
    } else if (is_one_of(word, {"constr", "ctor", "constructor"})) {
      attributes.constr = true;
    } else if (is_one_of(word, {"l-assoc", "r-assoc"})) {
      attributes.grouping = word[0] == 'l' ? Grouping::Left : Grouping::Right;
    } else if (word == "memo") {
      attributes.memo = true;
    } else if (word == "coherent") {
      attributes.coherent = true;
    } else if (word != "demod" && word != "meta-demod") {
      throw Error(token.span, fmt::format("unknown operator attribute {}", quote(word)),
                  suggest_spelling(word, kKnown));
    }
  }
}

// In `ops`, a name is a group in parentheses, or tokens with no space between them.
std::vector<OpName> split_names(TokenSpan tokens) {
  std::vector<OpName> names;
  for (std::size_t begin = 0, end = 0; begin < tokens.size(); begin = end) {
    end = begin + 1;
    if (tokens[begin].is("(")) {
      end = std::min(find_outside_parentheses(tokens, ")", end) + 1, tokens.size());
    } else {
      while (end < tokens.size() && tokens[end].span.begin == tokens[end - 1].span.end && !tokens[end].is("(")) ++end;
    }
    const TokenSpan name = tokens.subspan(begin, end - begin);
    names.push_back({form_of(name), span_of(name)});
  }
  return names;
}

Tokens read_operator_names(Reader& reader, const Token& keyword) {
  Tokens tokens;
  for (int depth = 0;;) {
    // The first word is taken as it stands, so that `op ** : -> S` declares an operator.
    const bool may_be_comment =
        tokens.empty() ? reader.lexer().peek().starts_line : depth == 0 && keyword.view().ends_with('s');
    const Token token = may_be_comment ? reader.peek() : reader.lexer().peek();
    if (token.is(":") && depth == 0 && !tokens.empty()) break;
    if (token.at_end() ||
        (token.starts_line && !tokens.empty() && is_declaration_keyword(token.view()) && token.view().size() > 1)) {
      const auto glued = std::ranges::find_if(tokens, [](const Token& part) { return contains(part.view(), ':'); });
      throw Error(glued == tokens.end() ? keyword.span : glued->span, "expected ` : ` after the name of the operator",
                  glued == tokens.end() ? "" : "the colon needs a space on each side");
    }
    depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    tokens.push_back(reader.lexer().next());
    // `_` ends a word, so in `op f_: S -> S` the colon is not part of the name, unless another follows.
    const std::string_view rest = std::string_view(token.span.file->text).substr(token.span.end);
    if (depth == 0 && token.view().ends_with("_:") && rest.find(" :") > std::min(rest.find("->"), rest.find('\n'))) {
      tokens.back() = token.prefix(token.view().size() - 1);
      return tokens;
    }
  }
  reader.lexer().next();
  return tokens;
}

// Throws if the cause is one of the usual ones.
void explain_missing_arrow(Reader& reader, TokenSpan arguments) {
  for (const Token& argument : arguments) {
    if (argument.view().find("->") != std::string_view::npos)
      throw Error(argument.span, "`->` needs a space on each side");
  }
  if (reader.peek().is(","))
    throw Error(reader.peek().span, "the sorts of the arguments are separated by spaces alone");
}

OpDecl read_operators(Reader& reader, const Token& keyword) {
  const std::string_view word = keyword.view();
  const bool predicate = word.find("op") == std::string_view::npos;
  OpDecl decl;
  decl.attributes.behavioural = word[0] == 'b';
  const Tokens names = read_operator_names(reader, keyword);
  decl.names = word.ends_with('s') ? split_names(names) : std::vector<OpName>{{form_of(names), span_of(names)}};
  for (const OpName& name : decl.names) {
    if (name.form.empty()) throw Error(name.span, "an operator needs a name");
    for (const Name token : name.form) reader.declare(token);
  }
  const auto ends_arguments = [&](const Token& token) {
    return token.at_end() || token.is_punctuation() || token.is(".") || token.is("->") ||
           (is_declaration_keyword(token.view()) && (predicate || token.starts_line));
  };
  // The sorts of a predicate may go on over lines, and are followed by whatever comes next. Sorts are capitalised.
  const auto may_go_on = [&] {
    if (!predicate || reader.line_continues()) return true;
    if (reader.lexer().awaits_input()) return false;
    return std::isupper(static_cast<unsigned char>(reader.lexer().peek().text.str()[0])) != 0;
  };
  while (may_go_on() && !ends_arguments(reader.peek())) decl.arguments.push_back(reader.next());
  if (predicate) {
    decl.result = {Name("Bool"), false, keyword.span};
  } else {
    if (!reader.peek().is("->")) explain_missing_arrow(reader, decl.arguments);
    reader.expect("->", "before the result sort");
    decl.result = reader.word("the result sort");
  }
  if (reader.attributes_follow()) {
    reader.next();
    read_attributes(reader, decl);
  }
  return decl;
}

// `[labels] :` at the front. Without the colon, the brackets belong to the term.
void take_labels(Tokens& tokens, AxiomDecl& decl) {
  if (tokens.empty() || !tokens[0].is("[")) return;
  const std::size_t close = find_closing(tokens, 0);
  if (close + 1 >= tokens.size() || !tokens[close + 1].view().starts_with(':')) return;
  Token& colon = tokens[close + 1];
  if (!colon.is(":") && is_one_of(colon.view(), {":=", ":is", "::"})) return;
  for (std::size_t i = 1; i < close; ++i) {
    if (!tokens[i].is(",")) decl.labels.push_back(tokens[i].text);
  }
  const bool glued = !colon.is(":");
  if (glued) colon = colon.suffix(1);
  tokens.erase(tokens.begin(), tokens.begin() + static_cast<std::ptrdiff_t>(close + (glued ? 1 : 2)));
}

// `{owise}` and `{nonexec}` at the end.
void take_attributes(Tokens& tokens, AxiomDecl& decl) {
  if (tokens.empty() || !tokens.back().is("}")) return;
  std::size_t open = tokens.size() - 1;
  while (open > 0 && !tokens[open].is("{")) --open;
  if (open == 0 || !is_one_of(tokens[open + 1].view(), {"owise", "otherwise", "nonexec", "metadata"})) return;
  for (std::size_t i = open + 1; i < tokens.size(); ++i) {
    decl.otherwise |= tokens[i].is("owise") || tokens[i].is("otherwise");
    if (tokens[i].is("nonexec")) decl.labels.emplace_back(":nonexec");
  }
  tokens.resize(open);
}

Tokens slice(const Tokens& tokens, std::size_t begin, std::size_t end) {
  return {tokens.begin() + static_cast<std::ptrdiff_t>(begin), tokens.begin() + static_cast<std::ptrdiff_t>(end)};
}

// The first `if` outside parentheses that no `fi` closes.
std::size_t find_condition(const Tokens& tokens, std::size_t from) {
  const std::size_t first = find_outside_parentheses(tokens, "if", from);
  for (std::size_t at = first; at < tokens.size(); at = find_outside_parentheses(tokens, "if", at + 1)) {
    int open = 0;
    std::size_t end = at;
    do {
      open += static_cast<int>(tokens[end].is("if")) - static_cast<int>(tokens[end].is("fi"));
    } while (open > 0 && ++end < tokens.size());
    if (open > 0) return at;
    at = end;
  }
  return first;
}

LetDecl read_let(Reader& reader, const Token& keyword) {
  const Token name = reader.word("a name");
  reader.declare(name.text);
  reader.expect("=", "after the name");
  LetDecl decl{name, reader.until_period(keyword)};
  if (decl.term.empty()) throw Error(name.span, "expected a term after `=`");
  return decl;
}

MacroDecl read_macro(Reader& reader, const Token& keyword) {
  const Tokens tokens = reader.until_period(keyword);
  const std::size_t arrow = find_outside_parentheses(tokens, "::=");
  if (arrow == 0 || arrow + 1 >= tokens.size()) throw Error(keyword.span, "expected `#define PATTERN ::= TERM .`");
  return {slice(tokens, 0, arrow), slice(tokens, arrow + 1, tokens.size())};
}

ImportDecl read_import(Reader& reader, const Token& keyword) {
  ImportDecl decl;
  const char initial = keyword.view()[0];
  decl.mode = initial == 'p'   ? ImportMode::Protecting
              : initial == 'e' ? ImportMode::Extending
              : initial == 'i' ? ImportMode::Including
                               : ImportMode::Using;
  if (reader.accept("as")) decl.alias = reader.word("an alias");
  reader.expect("(", fmt::format("after {}", quote(keyword.view())));
  decl.module = read_module_expr(reader);
  reader.expect(")", "to end the import");
  return decl;
}

void read_parameters(Reader& reader, ModuleDecl& decl) {
  const std::string_view close = reader.next().is("(") ? ")" : "]";
  while (!reader.accept(close)) {
    Tokens names;
    while (!reader.accept("::")) {
      const Token name = reader.word("a parameter such as `X :: TRIV`");
      if (const std::size_t colons = name.view().find("::"); colons != std::string_view::npos) {
        if (colons > 0) names.push_back(name.prefix(colons));
        if (colons + 2 < name.view().size()) reader.lexer().rewind_to(name.suffix(colons + 2));
        break;
      }
      if (!is_declaration_keyword(name.view())) names.push_back(name);  // A parameter may have an import mode.
    }
    if (names.empty()) throw Error(reader.lexer().after_last(), "expected the name of a parameter before `::`");
    const ModuleExpr theory = read_module_expr(reader);
    for (const Token& name : names) decl.parameters.push_back({name, theory});
    if (!reader.accept(",") && !reader.peek().is(close)) reader.fail_expecting(fmt::format("`,` or `{}`", close));
  }
}

// `attr NAME { ... }`, an old way to give attributes to the operators declared above.
void read_late_attributes(Reader& reader, const Token& keyword, ModuleDecl& decl) {
  Tokens name;
  while (!reader.peek().at_end() && (name.empty() || !reader.peek().is("{"))) name.push_back(reader.next());
  const Token open = reader.expect("{", "before the attributes");
  const Form form = form_of(name);
  std::vector<OpDecl> amended;
  for (Declaration& declaration : decl.declarations) {
    auto* operators = std::get_if<OpDecl>(&declaration);
    const auto is_named = [&](const OpName& candidate) { return candidate.form == form; };
    if (!operators || std::ranges::none_of(operators->names, is_named)) continue;
    amended.push_back(*operators);
    std::erase_if(operators->names, is_named);
    amended.back().names = {{form, span_of(name)}};
    reader.lexer().rewind_to(open);
    reader.next();
    read_attributes(reader, amended.back());
  }
  if (amended.empty())
    throw Error(keyword.span.through(span_of(name)), "this module has not declared such an operator");
  decl.declarations.insert(decl.declarations.end(), amended.begin(), amended.end());
}

bool starts_module(const Token& token) {
  return is_one_of(token.view(),
                   {"mod", "mod!", "mod*", "module", "module!", "module*", "open", "select", "red", "reduce", "view"});
}

void read_element(Reader& reader, const Token& keyword, ModuleDecl& decl, DiagnosticSink& sink);

void read_body(Reader& reader, const Token& open, ModuleDecl& decl, DiagnosticSink& sink) {
  budget::poll();
  for (;;) {
    const Token keyword = reader.lexer().peek();
    if (keyword.at_end() || (keyword.starts_line && starts_module(keyword))) {
      if (!decl.faulty) sink.report({Severity::Error, open.span, "this `{` is never closed", ""});
      decl.faulty = true;
      return;
    }
    reader.lexer().next();
    if (keyword.is("}")) return;
    try {
      read_element(reader, keyword, decl, sink);
    } catch (const Error& error) {
      sink.report(error.diagnostic());
      decl.faulty = true;
      if (reader.lexer().peek().is("}") && !reader.lexer().peek().starts_line && is_axiom_keyword(keyword.view()))
        continue;
      reader.recover(keyword, [](const Token& token) {
        return token.is("}") || is_declaration_keyword(token.view()) || starts_module(token);
      });
    }
  }
}

void read_element(Reader& reader, const Token& keyword, ModuleDecl& decl, DiagnosticSink& sink) {
  const std::string_view word = keyword.view();
  if (starts_comment(word)) {
    const std::string text = read_comment(reader, keyword);
    if (starts_echo(word)) decl.declarations.emplace_back(EchoDecl{text.substr(0, 2) + text.substr(3)});
  } else if (is_one_of(word, {"imports", "import", "signature", "sig", "axioms", "axiom", "axs"})) {
    read_body(reader, reader.expect("{", fmt::format("after {}", quote(word))), decl, sink);
  } else if (word == "attr" || word == "attrs") {
    read_late_attributes(reader, keyword, decl);
  } else if (word == "builtin-sort") {
    decl.declarations.emplace_back(read_builtin_sort(reader));
  } else if (is_one_of(word, {"ax", "bax", "goal", "bgoal"})) {
    reader.until_period(keyword);
    sink.warn(keyword.span, "this formula is for the PigNose prover, which doppio does not have; it is left out");
  } else if (is_one_of(word, {"lisp", "lispq", "ev", "evq", "eval", "bsort"})) {
    reader.lexer().skip_lisp_form();
    throw Error(keyword.span, "doppio does not run Lisp");
  } else if (!keyword.is_string() && word != ".") {
    decl.declarations.push_back(read_declaration(reader, keyword));
  }
}

}  // namespace

bool is_axiom_keyword(std::string_view word) { return axiom_keyword(word) != nullptr; }

bool is_declaration_keyword(std::string_view word) { return is_axiom_keyword(word) || contains(kOtherKeywords, word); }

std::span<const std::string_view> declaration_keywords() {
  static const std::vector<std::string_view> words = [] {
    std::vector<std::string_view> all(kOtherKeywords.begin(), kOtherKeywords.end());
    for (const AxiomKeyword& keyword : kAxiomKeywords) all.push_back(keyword.word);
    return all;
  }();
  return words;
}

Form form_of(TokenSpan tokens) {
  if (tokens.size() > 2 && tokens[0].is("(") && find_outside_parentheses(tokens, ")", 1) == tokens.size() - 1) {
    tokens = tokens.subspan(1, tokens.size() - 2);
  }
  Form form;
  for (const Token& token : tokens) {
    for (std::string_view rest = token.view(); !rest.empty();) {
      const std::size_t length = rest[0] == '_' ? 1 : std::min(rest.find('_'), rest.size());
      form.push_back(rest[0] == '_' ? Name() : Name(rest.substr(0, length)));
      rest.remove_prefix(length);
    }
  }
  return form;
}

std::string read_comment(Reader& reader, const Token& marker) {
  reader.lexer().rewind_to(marker);
  return std::string(reader.lexer().rest_of_line().text());
}

VarDecl read_variables(Reader& reader) {
  VarDecl decl;
  do {
    const Token name = reader.word("a variable, or ` : ` and its sort");
    if (name.view().ends_with(':') || (name.starts_line && is_declaration_keyword(name.view()))) {
      throw Error(name.span, "expected ` : ` and a sort after the variables", "the colon needs a space on each side");
    }
    reader.declare(name.text);
    decl.names.push_back(name);
    reader.accept(",");
  } while (!reader.accept(":"));
  decl.sort = reader.word("the sort of the variables");
  return decl;
}

AxiomDecl read_axiom(Reader& reader, const Token& keyword) {
  const AxiomKeyword* form = axiom_keyword(keyword.view());
  if (!form) throw Error(keyword.span, fmt::format("expected an axiom, but found {}", quote(keyword.view())));
  AxiomDecl decl;
  decl.kind = form->kind;
  decl.behavioural = form->behavioural;
  const std::string_view arrow = decl.kind == AxiomKind::Equation ? "=" : "=>";
  Tokens tokens = reader.until_period(keyword);
  // Where `.` is an operator, it ends the axiom only once the axiom could be complete.
  const auto is_complete = [&] {
    return find_outside_parentheses(tokens, arrow) < tokens.size() &&
           (!form->conditional || find_outside_parentheses(tokens, "if") < tokens.size());
  };
  while (reader.is_declared(Name(".")) && !is_complete() && reader.line_continues()) {
    tokens.push_back({Name("."), false, reader.lexer().after_last()});
    std::ranges::copy(reader.until_period(keyword), std::back_inserter(tokens));
  }
  decl.span = keyword.span.through(reader.lexer().after_last());
  take_labels(tokens, decl);
  take_attributes(tokens, decl);
  const std::size_t middle = find_outside_parentheses(tokens, arrow);
  if (middle == tokens.size()) {
    throw Error(decl.span, fmt::format("expected `{}` between the two sides, outside parentheses", arrow),
                "an equation is `eq LEFT = RIGHT .`, and a transition `trans LEFT => RIGHT .`");
  }
  const std::size_t end = form->conditional ? find_condition(tokens, middle) : tokens.size();
  if (middle == 0 || middle + 1 == end) throw Error(tokens[middle].span, "a side of this axiom is missing");
  if (form->conditional && end + 1 >= tokens.size()) {
    throw Error(decl.span, fmt::format("{} needs `if` and a condition", quote(keyword.view())));
  }
  decl.lhs = slice(tokens, 0, middle);
  decl.rhs = slice(tokens, middle + 1, end);
  if (form->conditional) decl.condition = slice(tokens, end + 1, tokens.size());
  return decl;
}

Declaration read_declaration(Reader& reader, const Token& keyword) {
  const std::string_view word = keyword.view();
  if (is_axiom_keyword(word)) return read_axiom(reader, keyword);
  if (!is_declaration_keyword(word)) {
    const std::string habit(hint_for_foreign_keyword(word));
    throw Error(keyword.span, fmt::format("expected a declaration, but found {}", quote(word)),
                habit.empty() ? suggest_spelling(word, declaration_keywords()) : habit);
  }
  if (word == "[" || word == "*") return read_sorts(reader, keyword);
  if (word.starts_with("var")) return read_variables(reader);
  if (word == "let") return read_let(reader, keyword);
  if (word == "#define") return read_macro(reader, keyword);
  if (is_one_of(word, {"pr", "protecting", "ex", "extending", "inc", "including", "us", "using"})) {
    return read_import(reader, keyword);
  }
  return read_operators(reader, keyword);
}

ModuleDecl read_module(Reader& reader, const Token& keyword, DiagnosticSink& sink) {
  const auto inside = reader.lexer().enter_module();
  ModuleDecl decl;
  const char mark = keyword.view().back();
  decl.denotation = mark == '!' ? Denotation::Tight : mark == '*' ? Denotation::Loose : Denotation::Unspecified;
  decl.name = reader.word("the name of the module");
  try {
    if (reader.peek().is("(") || reader.peek().is("[")) read_parameters(reader, decl);
    if (reader.accept("principal-sort") || reader.accept("psort"))
      decl.principal_sort = reader.word("the principal sort");
    if (!reader.peek().is("{")) reader.fail_expecting("`{` to begin the module");
  } catch (const Error& error) {
    sink.report(error.diagnostic());
    decl.faulty = true;
    while (!reader.peek().is("{") && !reader.peek().starts_line) reader.next();
  }
  const Token open = reader.peek();
  reader.accept("{");
  read_body(reader, open, decl, sink);
  return decl;
}

ModuleDecl read_make(Reader& reader) {
  ModuleDecl decl;
  decl.name = reader.word("the name of the module");
  reader.expect("(", "before the module expression");
  decl.declarations.emplace_back(ImportDecl{ImportMode::Protecting, read_module_expr(reader), std::nullopt});
  reader.expect(")", "after the module expression");
  return decl;
}

}  // namespace doppio

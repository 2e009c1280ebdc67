#include "syntax/module_expr_reader.h"

#include "support/budget.h"
#include "syntax/declaration_reader.h"

namespace doppio {
namespace {

bool starts_map_entry(const Token& token) {
  return is_one_of(token.view(), {"sort", "hsort", "op", "bop", "pred", "var", "vars", "param"});
}

// One side of `op a -> b`. An operator's name may hold commas and braces, so a comma ends the side only before the
// next entry, and a brace only if it is not the operator's own.
Tokens read_operator_side(Reader& reader, bool left) {
  Tokens tokens;
  for (int depth = 0;;) {
    const Token token = tokens.empty() ? reader.lexer().peek() : reader.peek();
    if (token.at_end()) reader.fail_expecting(left ? "`->`" : "`}`");
    if (depth == 0 && !tokens.empty()) {
      if (left ? token.is("->") : token.is("}") || starts_map_entry(token)) break;
    }
    depth += token.nesting();
    tokens.push_back(reader.lexer().next());
  }
  if (!left && tokens.size() > 1 && (tokens.back().is(",") || tokens.back().is("."))) tokens.pop_back();
  return tokens;
}

Mapping read_mapping(Reader& reader) {
  Mapping mapping;
  reader.expect("{", "to begin the mapping");
  while (!reader.accept("}")) {
    if (reader.accept(",") || reader.accept(".")) continue;
    if (!starts_map_entry(reader.peek())) reader.fail_expecting("`sort`, `op` or `}`");
    const Token keyword = reader.next();
    if (keyword.view().starts_with("var")) {
      mapping.variables.push_back(read_variables(reader));
    } else if (keyword.view().ends_with("sort") || keyword.is("param")) {
      const Token from = reader.word("a sort");
      reader.expect("->", "between the two sorts");
      const Token to = reader.word("a sort");
      if (!keyword.is("param")) mapping.sorts.push_back({from, to});
    } else {
      Tokens from = read_operator_side(reader, true);
      reader.next();
      mapping.operators.push_back({std::move(from), read_operator_side(reader, false)});
      for (const Name token : form_of(mapping.operators.back().to)) reader.declare(token);
    }
  }
  return mapping;
}

class ExpressionReader {
 public:
  ExpressionReader(Reader& reader, bool on_line) : reader_(reader), on_line_(on_line) {}

  ModuleExpr sum() {
    budget::poll();
    ModuleExpr first = suffixed();
    if (!follows("+")) return first;
    ModuleExpr all = around(ModuleExpr::Kind::Sum, std::move(first));
    while (follows("+") && reader_.accept("+")) all.parts.push_back(suffixed());
    all.span = all.span.through(reader_.lexer().after_last());
    return all;
  }

 private:
  static ModuleExpr around(ModuleExpr::Kind kind, ModuleExpr part) {
    ModuleExpr whole;
    whole.kind = kind;
    whole.span = part.span;
    whole.parts.push_back(std::move(part));
    return whole;
  }

  bool follows(std::string_view word) {
    if (!on_line_) return reader_.peek().is(word);
    if (reader_.line_continues()) return reader_.peek().is(word);
    return word == "+" && !reader_.lexer().awaits_input() && reader_.lexer().peek().is(word);
  }

  ModuleExpr suffixed() {
    ModuleExpr expr;
    if (reader_.accept("(")) {
      expr = read_module_expr(reader_);
      reader_.expect(")", "to end the module expression");
    } else {
      expr.name = reader_.word("the name of a module");
      expr.span = expr.name.span;
    }
    for (;;) {
      budget::poll();
      if (follows("(") || follows("[")) {
        expr = around(ModuleExpr::Kind::Instance, std::move(expr));
        const std::string_view close = reader_.next().is("(") ? ")" : "]";
        do expr.arguments.push_back(argument());
        while (reader_.accept(",") || at_named_argument());
        reader_.expect(close, "to end the actual parameters");
      } else if (follows("*")) {
        reader_.next();
        expr = around(ModuleExpr::Kind::Renaming, std::move(expr));
        expr.renaming = read_mapping(reader_);
      } else {
        return expr;
      }
      expr.span = expr.span.through(reader_.lexer().after_last());
    }
  }

  // The comma may be left out before `X <= ...`.
  bool at_named_argument() {
    if (reader_.peek().is(")") || reader_.peek().is("]")) return false;  // At a prompt, looking further would wait.
    const Token first = reader_.next();
    const bool named = reader_.peek().is("<=");
    reader_.lexer().rewind_to(first);
    return named;
  }

  ActualParameter argument() {
    ActualParameter actual;
    const Token first = reader_.next();
    if (reader_.accept("<=")) {
      actual.parameter = first;
    } else {
      reader_.lexer().rewind_to(first);
    }
    if (reader_.accept("view")) {
      if (reader_.accept("from")) read_module_expr(reader_);
      reader_.expect("to", "before the target of the view");
    }
    actual.target = read_module_expr(reader_);
    if (reader_.peek().is("{")) actual.mapping = read_mapping(reader_);
    return actual;
  }

  Reader& reader_;
  bool on_line_;
};

}  // namespace

ModuleExpr read_module_expr(Reader& reader) { return ExpressionReader(reader, false).sum(); }

ModuleExpr read_module_expr_on_line(Reader& reader) { return ExpressionReader(reader, true).sum(); }

std::optional<ModuleExpr> read_context(Reader& reader) {
  const Token first = reader.peek();
  if (!reader.accept("in")) return std::nullopt;
  // `in` may also be the user's own operator, as in `red in(1, S) .`.
  if (reader.peek().span.begin == first.span.end) {
    reader.lexer().rewind_to(first);
    return std::nullopt;
  }
  ModuleExpr module = read_module_expr(reader);
  reader.expect(":", "after the module");
  return module;
}

ViewDecl read_view(Reader& reader) {
  ViewDecl decl;
  decl.name = reader.word("the name of the view");
  reader.expect("from", "after the name of the view");
  decl.source = read_module_expr(reader);
  reader.expect("to", "after the source of the view");
  decl.target = read_module_expr(reader);
  decl.mapping = read_mapping(reader);
  return decl;
}

}  // namespace doppio

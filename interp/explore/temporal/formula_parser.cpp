#include "explore/temporal/formula_parser.h"

#include <fmt/format.h>

#include <array>

#include "support/budget.h"

namespace doppio::temporal {
namespace {

// From the loosest to the tightest. All group to the right.
constexpr std::array<std::array<std::string_view, 3>, 5> kInfixLevels{
    {{"<->"}, {"->"}, {"\\/"}, {"/\\"}, {"U", "W", "R"}}};

// The first operator of the level that is outside all brackets; the size if there is none.
std::size_t find_infix(TokenSpan tokens, std::size_t level) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += tokens[i].nesting();
    if (depth != 0 || !contains(kInfixLevels[level], tokens[i].view())) continue;
    // At either end, a letter is a variable of a term.
    if (level + 1 < kInfixLevels.size() || (i > 0 && i + 1 < tokens.size())) return i;
  }
  return tokens.size();
}

bool is_group(TokenSpan tokens, std::string_view open) {
  return tokens.size() > 2 && tokens[0].is(open) && find_closing(tokens, 0) + 1 == tokens.size();
}

bool starts_with_box(TokenSpan tokens) { return tokens.size() >= 2 && tokens[0].is("[") && tokens[1].is("]"); }

}  // namespace

std::vector<const Operator*> predicates_named(const Module& module, TokenSpan tokens) {
  std::vector<const Operator*> found;
  if (tokens.size() != 1) return found;
  const Signature& signature = module.signature();
  for (const SymbolId id : signature.named(tokens[0].text)) {
    const Operator* op = signature.symbol(id).top().op;
    if (op->arity() == 1 && op->result->role == SortRole::Bool) found.push_back(op);
  }
  return found;
}

void collect_free_variables(const Expr& term, Exprs& variables) {
  Exprs bound;
  any_subterm(term, [&](const Expr& part) {
    if (has_builtin_head(part, Builtin::Match)) collect_variables(part.arg(0), bound);
    if (has_builtin_head(part, Builtin::Search)) {
      Exprs all = variables_of(part.arg(0));
      const std::size_t of_start = all.size();
      collect_variables(part, all);
      bound.insert(bound.end(), all.begin() + static_cast<std::ptrdiff_t>(of_start), all.end());
    }
    return false;
  });
  for (const Expr& variable : variables_of(term)) {
    if (!contains(bound, variable)) add_unique(variables, variable);
  }
}

FormulaParser::FormulaParser(const Module& module, TermParser& terms, const Sort* state_sort, Formulas& formulas)
    : module_(module), terms_(terms), formulas_(formulas), state_(Expr::variable(Name("S"), state_sort)) {}

// The lexer leaves `~p`, `<>p` and `E<>` in one piece.
Tokens FormulaParser::separate_operators(TokenSpan tokens) const {
  const auto is_declared = [&](const Token& token) {
    return std::ranges::any_of(module_.signature().operators(),
                               [&](const Operator* op) { return contains(op->form, token.text); });
  };
  const auto operator_length = [](std::string_view word) -> std::size_t {
    if (word.starts_with("<>")) return 2;
    return word.starts_with('~') || word.starts_with("A<>") || word.starts_with("E<>") ? 1 : 0;
  };
  Tokens separate;
  for (Token token : tokens) {
    for (std::size_t length = 0;
         (length = operator_length(token.view())) > 0 && length < token.view().size() && !is_declared(token);) {
      budget::poll();
      separate.push_back(token.prefix(length));
      token = token.suffix(length);
    }
    separate.push_back(token);
  }
  return separate;
}

FormulaId FormulaParser::formula(TokenSpan tokens, Span where) {
  constexpr int kDeepest = 500;  // Each level of brackets is read again.
  for (int depth = 0; const Token& token : tokens) {
    depth += token.nesting();
    if (depth > kDeepest) throw Error(token.span, fmt::format("a formula may nest at most {} brackets", kDeepest));
  }
  return binary(separate_operators(tokens), where, 0);
}

FormulaId FormulaParser::binary(TokenSpan tokens, Span where, std::size_t level) {
  budget::poll();
  if (level == kInfixLevels.size()) return unary(tokens, where);
  const std::size_t at = find_infix(tokens, level);
  if (at == tokens.size()) return binary(tokens, where, level + 1);
  const Token& infix = tokens[at];
  const FormulaId left = binary(tokens.first(at), infix.span, level + 1);
  const FormulaId right = binary(tokens.subspan(at + 1), infix.span, level);
  if (infix.is("<->")) return formulas_.both(formulas_.implies(left, right), formulas_.implies(right, left));
  if (infix.is("->")) return formulas_.implies(left, right);
  if (infix.is("\\/")) return formulas_.either(left, right);
  if (infix.is("/\\")) return formulas_.both(left, right);
  if (infix.is("U")) return formulas_.until(left, right);
  return infix.is("W") ? formulas_.unless(left, right) : formulas_.release(left, right);
}

FormulaId FormulaParser::unary(TokenSpan tokens, Span where) {
  budget::poll();
  if (tokens.empty()) throw Error(where, "a formula is missing here");
  const Token& first = tokens[0];
  const TokenSpan rest = tokens.subspan(1);
  if (starts_with_box(tokens)) return formulas_.always(unary(tokens.subspan(2), first.span.through(rest[0].span)));
  if (first.is("~")) return negation(unary(rest, first.span));
  if (first.is("<>")) return formulas_.eventually(unary(rest, first.span));
  if (first.is("O") && !rest.empty()) return formulas_.next(unary(rest, first.span));
  if ((first.is("A") || first.is("E")) && !rest.empty() && is_one_of(rest[0].view(), {"[", "<>", "O", "("})) {
    const FormulaId path =
        is_group(rest, "[") ? binary(rest.subspan(1, rest.size() - 2), first.span, 0) : unary(rest, first.span);
    return first.is("A") ? formulas_.all(path) : formulas_.exists(path);
  }
  return is_group(tokens, "(") ? bracketed(tokens) : leaf(tokens);
}

// What is not a formula may still be a term that has words such as `->` or `W` in it.
FormulaId FormulaParser::bracketed(TokenSpan tokens) {
  try {
    return binary(tokens.subspan(1, tokens.size() - 2), tokens[0].span, 0);
  } catch (const Error& as_formula) {
    try {
      return leaf(tokens);
    } catch (const Error&) {
      throw as_formula;
    }
  }
}

FormulaId FormulaParser::leaf(TokenSpan tokens) {
  const Expr term = assertion(tokens);
  if (has_builtin_head(term, Builtin::True)) return FormulaId::True;
  return has_builtin_head(term, Builtin::False) ? FormulaId::False : formulas_.assertion(term);
}

Expr FormulaParser::assertion(TokenSpan tokens) {
  const SortOrder& sorts = module_.signature().sorts();
  for (const Operator* op : predicates_named(module_, tokens)) {
    if (sorts.same_kind(sorts.id(op->arguments[0]), sorts.id(state_.sort()))) return Expr::application(op, {state_});
  }
  return about_state(module_.expand_macros(terms_.parse(tokens, sorts.with_role(SortRole::Bool))), span_of(tokens));
}

Expr FormulaParser::about_state(const Expr& term, Span where) const {
  const SortOrder& sorts = module_.signature().sorts();
  Exprs free;
  collect_free_variables(term, free);
  Exprs states = free;
  std::erase_if(states,
                [&](const Expr& variable) { return !sorts.leq(sorts.id(state_.sort()), sorts.id(variable.sort())); });
  if (states.size() > 1) {
    throw Error(where, fmt::format("both {} and {} could stand for the state", quote(states[0].name().view()),
                                   quote(states[1].name().view())));
  }
  if (!states.empty()) return substitute(term, {{states[0], state_}});
  for (const Expr& variable : free) {
    if (!sorts.same_kind(sorts.id(state_.sort()), sorts.id(variable.sort()))) continue;
    throw Error(where, fmt::format("{} cannot stand for every state, since states have the sort {}",
                                   quote(variable.name().view()), state_.sort()->name.view()));
  }
  return term;
}

}  // namespace doppio::temporal

#include "syntax/parse_failure.h"

#include <fmt/format.h>

#include "support/unicode.h"
#include "syntax/declaration_reader.h"
#include "syntax/habits.h"
#include "syntax/reader.h"
#include "term/literal.h"

namespace doppio {
namespace {

std::string hint_for_unknown(const Scope& scope, std::string_view word) {
  if (without_lookalikes(word) != word || contains(word, '\0')) return explain_odd_bytes(word);
  if (word.size() > 1 && word.ends_with('.')) return "put a space before the period";
  if (const std::string_view module = module_for_literal(word); !module.empty()) {
    return fmt::format("to use this literal, import {}", module);
  }
  if (word.starts_with("=>")) return "the search predicates are in RWL; import it with `pr(RWL)`";
  if (word.starts_with("#!")) return "doppio does not run Lisp";
  if (const std::string_view habit = hint_for_foreign_operator(word); !habit.empty()) return std::string(habit);
  std::vector<std::string_view> known = scope.grammar().words();
  for (const std::string_view name : scope.names()) known.push_back(name);
  for (std::size_t cut = 1; cut < word.size() && word.size() < 64; ++cut) {
    const bool boundary = (std::isalnum(static_cast<unsigned char>(word[cut])) == 0) !=
                          (std::isalnum(static_cast<unsigned char>(word[cut - 1])) == 0);
    const std::string_view first = word.substr(0, cut);
    if (boundary && word[cut] != '-' && word[cut] != '\'' &&
        (contains(known, first) || read_literal(scope.signature(), first))) {
      return "words end only at spaces and brackets, so an operator needs a space on each side";
    }
  }
  if (std::string spelling = suggest_spelling(word, known); !spelling.empty()) return spelling;
  if (std::isupper(static_cast<unsigned char>(word[0])) == 0) return {};
  return fmt::format("a variable is declared in each module that uses it: `var {0} : SORT`, or `{0}:SORT` in the term",
                     word);
}

// As in `p implies <> q`. Between two terms, `<>` is more likely meant as "differs".
bool is_temporal_operator(TokenSpan tokens, std::size_t position) {
  const Token& token = tokens[position];
  const bool starts_operand =
      position == 0 || is_one_of(tokens[position - 1].view(), {"(", "not", "and", "or", "xor", "implies", "iff"});
  const bool is_box = token.is("[") && position + 1 < tokens.size() && tokens[position + 1].is("]");
  return token.is("~>") || (starts_operand && (is_box || token.is("<>")));
}

std::optional<Error> unknown_word(const Scope& scope, const Chart& chart, TokenSpan tokens) {
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const Token& token = tokens[position];
    if (chart.is_known(position) || token.is(",")) continue;
    if (position > 0 && (is_declaration_keyword(token.view()) || is_one_of(token.view(), {"red", "close"})) &&
        token.view().size() > 1) {
      return Error(tokens[position - 1].span.just_after(),
                   fmt::format("a period is missing before {}", quote(token.view())));
    }
    if (is_temporal_operator(tokens, position)) {
      return Error(token.span, "a temporal operator cannot stand inside a term",
                   "formulas are joined by `->`, `<->`, `/\\`, `\\/` and `~`, and not by `implies`, `iff`, `and`, `or` "
                   "and `not`");
    }
    if (token.is("[") && position + 1 < tokens.size() &&
        is_one_of(tokens[position + 1].view(), {"owise", "otherwise", "nonexec"})) {
      return Error(token.span, "the attributes of an axiom stand in braces",
                   fmt::format("write `{{{}}}`", tokens[position + 1].view()));
    }
    return Error(token.span, fmt::format("{} is not a declared operator or variable", quote(token.view())),
                 hint_for_unknown(scope, token.view()));
  }
  return std::nullopt;
}

std::string describe_rank(const SortOrder& sorts, const Rank& rank) {
  std::string text = rank.op->name.str() + " :";
  for (const SortId sort : rank.arguments) text += " " + sorts.display_name(sort);
  return text + " -> " + sorts.display_name(rank.result);
}

Error wrong_sort(const Scope& scope, const Chart& chart, TokenSpan tokens, const Chart::Mismatch& mismatch) {
  const Signature& signature = scope.signature();
  const SortOrder& sorts = signature.sorts();
  const Symbol& symbol = signature.symbol(mismatch.production->symbol);
  const std::string name = quote(mismatch.production->op->name.view());
  const auto span = [&](std::size_t begin, std::size_t end) { return span_of(tokens.subspan(begin, end - begin)); };
  std::string declared = "declared:";
  for (const SymbolId namesake : signature.named(mismatch.production->op->name)) {
    declared += "\n  op " + describe_rank(sorts, signature.symbol(namesake).top());
  }
  SmallVector<std::string> universal;
  for (std::size_t i = 0; i < mismatch.children.size(); ++i) {
    const Chart::Item& child = chart.item(mismatch.children[i]);
    const SortId wanted = symbol.top().arguments[i];
    if (wanted == SortId::Universal) universal.push_back(sorts.display_name(child.sort));
    if (sorts.same_kind(child.sort, wanted)) continue;
    return {span(child.begin, child.end),
            fmt::format("argument {} of {} must have sort {}, but this has sort {}", i + 1, name,
                        sorts.display_name(wanted), sorts.display_name(child.sort)),
            declared};
  }
  return {span(mismatch.begin, mismatch.end),
          fmt::format("{} needs two terms of related sorts, but these have sorts {} and {}", name, universal[0],
                      universal[1])};
}

// The smallest application that failed on sorts alone, over tokens that have no other reading.
const Chart::Mismatch* smallest_mismatch(const Scope& scope, const Chart& chart, TokenSpan tokens) {
  HashSet<std::pair<std::uint32_t, std::uint32_t>> read;
  for (Chart::ItemId id = 0; id < chart.item_count(); ++id) read.emplace(chart.item(id).begin, chart.item(id).end);
  const auto cost = [&](const Chart::Mismatch& mismatch) {
    const Rank& rank = scope.signature().symbol(mismatch.production->symbol).top();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < rank.arguments.size(); ++i) {
      wrong += static_cast<std::size_t>(
          !scope.signature().sorts().same_kind(chart.item(mismatch.children[i]).sort, rank.arguments[i]));
    }
    // A stretch between brackets or commas is certainly a subterm; any other may be a wrong cut.
    const bool delimited = !mismatch.production->op->is_mixfix() ||
                           ((mismatch.begin == 0 || tokens[mismatch.begin - 1].is_punctuation()) &&
                            (mismatch.end == tokens.size() || tokens[mismatch.end].is_punctuation()));
    return std::tuple(!delimited, mismatch.end - mismatch.begin, wrong);
  };
  const Chart::Mismatch* best = nullptr;
  for (const Chart::Mismatch& mismatch : chart.mismatches()) {
    if (!read.contains({mismatch.begin, mismatch.end}) && (!best || cost(mismatch) < cost(*best))) best = &mismatch;
  }
  return best;
}

std::optional<Error> wrong_argument_count(const Scope& scope, TokenSpan tokens) {
  const Signature& signature = scope.signature();
  const Grammar::TokenUses* commas = scope.grammar().uses(Name(","));
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const Grammar::TokenUses* uses = scope.grammar().uses(tokens[position].text);
    const auto symbols = signature.named(tokens[position].text);
    if (symbols.empty() || !uses || static_cast<std::size_t>(uses->count) != symbols.size() ||
        scope.lookup(tokens[position].text))
      continue;
    std::size_t given = 0;
    std::size_t end = position;
    if (position + 1 < tokens.size() && tokens[position + 1].is("(")) {
      end = std::min(find_closing(tokens, position + 1), tokens.size() - 1);
      for (std::size_t i = position + 1; i<end; i = tokens[i + 1].nesting()> 0 ? find_closing(tokens, i + 1) : i + 1) {
        given += static_cast<std::size_t>(i == position + 1 || tokens[i].is(","));
      }
    }
    const bool fits = std::ranges::any_of(symbols, [&](SymbolId id) {
      const std::size_t arity = signature.symbol(id).arity();
      return arity == given || (arity == 0 && !scope.grammar().juxtapositions().empty()) ||
             (arity > 0 && arity < given && commas && !commas->continues.empty());
    });
    if (fits) continue;
    const Symbol& symbol = signature.symbol(symbols[0]);
    return Error(span_of(tokens.subspan(position, end - position + 1)),
                 fmt::format("{} takes {} argument{}, but is given {}", quote(tokens[position].view()), symbol.arity(),
                             symbol.arity() == 1 ? "" : "s", given),
                 "declared:\n  op " + describe_rank(signature.sorts(), symbol.top()));
  }
  return std::nullopt;
}

Error unexpected_token(const Scope& scope, const Chart& chart, TokenSpan tokens) {
  std::string expected;
  for (const Name token :
       chart.expected_at_furthest().first(std::min<std::size_t>(chart.expected_at_furthest().size(), 4))) {
    expected += (expected.empty() ? "expected " : " or ") + (token.empty() ? "a term" : quote(token.view()));
  }
  if (chart.furthest() >= tokens.size()) return {span_of(tokens).just_after(), "the term is not finished", expected};
  const Token& token = tokens[chart.furthest()];
  if (token.is("if") && expected.empty()) expected = "an axiom with a condition starts with `ceq` or `ctrans`";
  const Grammar::TokenUses* uses = scope.grammar().uses(token.text);
  if (expected.empty() && uses && !uses->continues.empty())
    expected = "the precedences do not allow this grouping; add parentheses";
  return {token.span, fmt::format("{} cannot come here in a term", quote(token.view())), expected};
}

}  // namespace

Error explain_failure(const Scope& scope, const Chart& chart, TokenSpan tokens) {
  if (std::optional<Error> error = unknown_word(scope, chart, tokens)) return *error;
  constexpr std::size_t kLongestCounted = 5000;  // Counting arguments is quadratic in the nesting.
  if (std::optional<Error> error =
          wrong_argument_count(scope, tokens.first(tokens.size() < kLongestCounted ? tokens.size() : 0)))
    return *error;
  if (const Chart::Mismatch* mismatch = smallest_mismatch(scope, chart, tokens))
    return wrong_sort(scope, chart, tokens, *mismatch);
  if (chart.furthest() < tokens.size()) {
    const Grammar::TokenUses* uses = scope.grammar().uses(tokens[chart.furthest()].text);
    if (uses && !uses->starts.empty() && contains(chart.expected_at_furthest(), Name())) {
      return {tokens[chart.furthest()].span, "this operator binds less tightly than the one before it",
              "put parentheses around it and its arguments"};
    }
  }
  return unexpected_token(scope, chart, tokens);
}

}  // namespace doppio

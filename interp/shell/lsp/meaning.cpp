#include "shell/lsp/meaning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "syntax/chart.h"
#include "syntax/printer.h"

namespace doppio::lsp {
namespace {

bool covers(Span span, std::size_t offset) { return span.begin <= offset && offset < span.end; }

// The cursor may also be just after the word.
std::optional<Token> token_at(const SourceFile& file, Vocabulary& vocabulary, std::size_t offset) {
  const auto line = static_cast<std::uint32_t>(std::string_view(file.text).substr(0, offset).rfind('\n') + 1);
  Reader reader(file, vocabulary);
  reader.lexer().rewind_to({Name("."), true, {&file, line, line}});
  std::optional<Token> found;
  for (Token token = reader.next(); !token.at_end() && token.span.begin <= offset; token = reader.next()) {
    if (covers(token.span, offset)) return token;
    if (token.span.end == offset && !token.is_punctuation()) found = token;
  }
  return found;
}

class Lookup {
 public:
  Lookup(Analysis& analysis, const Passage& passage, const Token& word)
      : analysis_(analysis), passage_(passage), word_(word) {}

  std::optional<Meaning> meaning(std::size_t offset) {
    std::optional<Meaning> found = passage_.names_modules ? as_module() : std::nullopt;
    if (!found && passage_.scope) {
      const std::size_t colon = word_.view().find(':');
      if (colon != std::string_view::npos && offset > word_.span.begin + colon)
        found = as_sort(word_.suffix(colon + 1));
      if (!found) found = in_term();
      if (!found) found = by_spelling();
    }
    return found ? found : as_module();
  }

 private:
  [[nodiscard]] const Module& scope() const { return *passage_.scope; }
  [[nodiscard]] const SortOrder& sorts() const { return scope().signature().sorts(); }

  std::optional<Meaning> as_module() {
    for (std::size_t i = passage_.definitions; i-- > 0;) {
      const Definition& definition = analysis_.index().definitions[i];
      if (definition.name.text == word_.text) return Meaning{word_.span, definition.heading, {definition.name.span}};
    }
    if (std::ranges::find(prelude_files(), word_.view(), &PreludeFile::module) == prelude_files().end())
      return std::nullopt;
    return Meaning{
        word_.span, fmt::format("mod {}\nof the prelude", word_.view()), {analysis_.library().find(word_.text)->span}};
  }

  [[nodiscard]] std::optional<Meaning> as_sort(const Token& name) const {
    Meaning meaning{name.span, ""};
    std::vector<std::string> lines;
    for (const Sort* sort : scope().find_sorts(name.view())) {
      lines.push_back(fmt::format("sort {}\nof {}", sort->name.view(), sort->module.view()));
      for (const Module* module : scope().closure()) {
        for (const Subsort& edge : module->own_subsorts()) {
          if (edge.lower == sort || edge.upper == sort)
            add_unique(lines, fmt::format("{} < {}", edge.lower->name.view(), edge.upper->name.view()));
        }
      }
      meaning.declarations.push_back(sort->span);
    }
    meaning.description = fmt::format("{}", fmt::join(lines, "\n"));
    return lines.empty() ? std::nullopt : std::optional(meaning);
  }

  // A variable, a `let` or a literal.
  [[nodiscard]] Meaning as_atom(SortId sort) const {
    const std::string name(word_.view().substr(0, word_.is_string() ? std::string::npos : word_.view().find(':', 1)));
    Meaning meaning{word_.span, fmt::format("{} : {}", name, sorts().display_name(sort))};
    for (const Tokens& term : passage_.terms) {
      for (const Token& token : term) {
        if (token.span.begin <= word_.span.begin && token.view().starts_with(name + ":"))
          meaning.declarations = {token.span};
      }
    }
    for (const Module* module = &scope(); module && meaning.declarations.empty(); module = module->base().get()) {
      for (const LocalName& local : analysis_.index().local_names) {
        if (local.scope.get() == module && local.name.text == word_.text)
          meaning.declarations.push_back(local.name.span);
      }
    }
    return meaning;
  }

  [[nodiscard]] Meaning as_operators(const std::vector<const Operator*>& operators) const {
    Meaning meaning{word_.span, ""};
    std::vector<std::string> lines;
    for (const Operator* op : operators) {
      lines.push_back(Printer(scope()).declaration(*op));
      meaning.declarations.push_back(op->span);
    }
    meaning.description = fmt::format("{}", fmt::join(lines, "\n"));
    return meaning;
  }

  [[nodiscard]] std::optional<Meaning> by_spelling() const {
    std::vector<const Operator*> operators;
    for (const Operator* op : scope().signature().operators()) {
      if (analysis_.index().is_in_document(op->span) && covers(op->span, word_.span.begin)) return as_operators({op});
      if (op->name == word_.text || (!word_.is_punctuation() && contains(op->form, word_.text)))
        operators.push_back(op);
    }
    if (std::optional<Meaning> sort = as_sort(word_)) return sort;
    if (const Expr named = scope().lookup(word_.text)) return as_atom(scope().signature().sort_of(named));
    return operators.empty() ? std::nullopt : std::optional(as_operators(operators));
  }

  // The best reading, of a kind that the other side of the axiom can have too.
  [[nodiscard]] Chart::ItemId best_root(const Chart& chart, const Chart* other_side) const {
    const auto cost = [&](const Chart::Item& item) {
      const auto in_kind = [&](Chart::ItemId id) { return sorts().same_kind(other_side->item(id).sort, item.sort); };
      return std::pair(other_side && std::ranges::none_of(other_side->complete(), in_kind), item.misfits);
    };
    Chart::ItemId best = chart.complete().front();
    for (const Chart::ItemId id : chart.complete()) {
      const Chart::Item& rival = chart.item(id);
      const Chart::Item& held = chart.item(best);
      if (cost(rival) < cost(held) || (cost(rival) == cost(held) && sorts().leq(rival.sort, held.sort))) best = id;
    }
    return best;
  }

  // Of the smallest subterm that has the token at `position`.
  [[nodiscard]] Meaning describe(const Chart& chart, Chart::ItemId id, std::size_t position) const {
    const auto holds = [&](Chart::ItemId part) {
      return chart.item(part).begin <= position && position < chart.item(part).end;
    };
    for (;;) {
      const std::span<const Chart::ItemId> children = chart.children(chart.item(id));
      const auto child = std::ranges::find_if(children, holds);
      if (child == children.end()) break;
      id = *child;
    }
    const Chart::Item& item = chart.item(id);
    const std::string sort = "this term has sort " + sorts().display_name(item.sort);
    if (!item.production) return word_.is_punctuation() ? Meaning{word_.span, sort} : as_atom(item.sort);
    const Operator* op = chart.build(id).op();
    Meaning meaning = as_operators({op});
    meaning.description += op->scratch ? "\n" + sort : fmt::format("\nof {}\n{}", op->module.view(), sort);
    return meaning;
  }

  [[nodiscard]] std::optional<Meaning> in_term() const {
    Exprs locals;
    std::deque<Chart> charts;
    try {
      for (const Tokens& term : passage_.terms) {
        if (!term.empty()) charts.emplace_back(scope(), term, locals);
      }
    } catch (const Error&) {
      return std::nullopt;
    }
    for (std::size_t i = 0; i < charts.size(); ++i) {
      const Tokens& term = passage_.terms[i];
      const auto token =
          std::ranges::find_if(term, [&](const Token& one) { return covers(one.span, word_.span.begin); });
      if (token == term.end() || charts[i].complete().empty()) continue;
      const Chart* other_side = i < 2 && charts.size() > 1 ? &charts[1 - i] : nullptr;
      return describe(charts[i], best_root(charts[i], other_side), static_cast<std::size_t>(token - term.begin()));
    }
    return std::nullopt;
  }

  Analysis& analysis_;
  const Passage& passage_;
  Token word_;
};

}  // namespace

std::optional<Meaning> meaning_at(Analysis& analysis, std::size_t offset) {
  const std::vector<Passage>& passages = analysis.index().passages;
  if (passages.empty()) return std::nullopt;
  try {
    const std::optional<Token> word = token_at(*passages[0].span.file, analysis.library().vocabulary(), offset);
    if (!word) return std::nullopt;
    const auto passage = std::find_if(passages.rbegin(), passages.rend(),
                                      [&](const Passage& one) { return covers(one.span, word->span.begin); });
    return passage == passages.rend() ? std::nullopt : Lookup(analysis, *passage, *word).meaning(offset);
  } catch (const Error&) {
    return std::nullopt;  // The module is too broken to have a signature, which the diagnostics say.
  }
}

}  // namespace doppio::lsp

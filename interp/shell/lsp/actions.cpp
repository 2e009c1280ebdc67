#include "shell/lsp/actions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "shell/command.h"
#include "shell/lsp/views.h"
#include "syntax/module_expr_reader.h"

namespace doppio::lsp {
namespace {

struct TextEdit {
  Stretch replaced;
  std::string text;
};

TextEdit insertion(std::size_t offset, std::string text) { return {{offset, offset}, std::move(text)}; }

std::string without_last_newline(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

// All but the comments.
std::vector<std::string> words_in(Span whole) {
  const SourceFile source{"", std::string(whole.text())};
  Lexer lexer(source);
  std::vector<std::string> words;
  for (Token token = lexer.next(); !token.at_end(); token = lexer.next()) {
    if (starts_comment(token.view())) {
      lexer.rest_of_line();
    } else {
      words.emplace_back(token.view());
    }
  }
  return words;
}

// One a line, so that they outlive an edit that replaces `whole`.
std::string comments_in(Span whole) {
  const SourceFile source{"", std::string(whole.text())};
  Lexer lexer(source);
  std::string comments;
  std::uint32_t read = 0;
  bool follows_period = false;  // A string is a comment where a declaration could begin.
  for (Token token = lexer.next(); !token.at_end(); token = lexer.next()) {
    const std::string_view gap = Span{&source, read, token.span.begin}.text();
    if (const std::size_t first = gap.find("#|"); first != std::string_view::npos)
      comments.append(gap.substr(first, gap.rfind("|#") + 2 - first)).append("\n");
    const Span span = starts_comment(token.view()) ? token.span.through(lexer.rest_of_line()) : token.span;
    const bool is_note = follows_period && token.span.text().starts_with('"');
    if (starts_comment(token.view()) || is_note) {
      comments.append(span.text()).append("\n");
    } else {
      follows_period = token.view() == ".";
    }
    read = span.end;
  }
  return comments;
}

class ActionList {
 public:
  ActionList(Analysis& analysis, const Document& document) : analysis_(analysis), document_(document) {}

  void offer_for(const Finding& finding) {
    const std::optional<Stretch> here = stretch_at(document_, finding.place);
    const OutlineEntry* block = here ? closed_block_at(here->begin) : nullptr;
    if (finding.detail.starts_with("open ")) {
      const std::size_t end = analysis_.end();
      const bool is_after_line = end == 0 || ends_line(document_.text[end - 1]);
      offer("Insert the missing case",
            {block ? insertion(block->whole.end, "\n\n" + without_last_newline(finding.detail))
                   : insertion(end, (is_after_line ? "\n" : "\n\n") + finding.detail)},
            &finding);
    }
    const std::size_t split = finding.detail.find("\nopen ");
    if (finding.kind == FindingKind::NotTrue && split != std::string::npos && block && ends_with_only_command(*block)) {
      offer("Split this block into cases",
            {{stretch_of(block->whole),
              comments_in(block->whole) + without_last_newline(finding.detail.substr(split + 1))}},
            &finding);
    }
  }

  // The lemmas go into the module if the document defines it, and otherwise into a new one that protects it.
  void offer_for(const Result& result) {
    const Inference& inference = result.inference;
    const SourceFile source{"", document_.text.substr(0, result.command.end)};
    const auto start = static_cast<std::uint32_t>(result.command.begin);
    Reader reader(source, analysis_.library().vocabulary());
    reader.lexer().rewind_to({Name("."), true, {&source, start, start}});
    const Token keyword = reader.next();
    const std::optional<ModuleExpr> named = read_context(reader);
    const Tokens tokens = reader.until_period(keyword);
    const std::size_t from = find_outside_parentheses(tokens, "from");
    if (from == 0 || from + 2 >= tokens.size()) return;

    std::vector<TextEdit> edits;
    if (inference.module.empty()) {
      const std::string& lines = inference.declarations;
      edits.push_back(insertion(start, lines.substr(lines.find_first_not_of(' ')) + "  "));
    } else if (const OutlineEntry* module = definition_of(inference)) {
      const std::size_t brace = module->whole.end - 1;
      edits.push_back(insertion(brace, (ends_line(document_.text[brace - 1]) ? "" : "\n") + inference.declarations));
    } else {
      const std::string name = new_module_name(inference.module);
      edits.push_back(
          insertion(start, fmt::format("mod {} {{\n  pr({})\n{}}}\n", name,
                                       named ? named->span.text() : inference.module, inference.declarations)));
      edits.push_back({{keyword.span.end, tokens[0].span.begin}, fmt::format(" in {} : ", name)});
    }
    edits.push_back(insertion(tokens[from - 1].span.end, fmt::format(", {}", fmt::join(inference.names, ", "))));
    // The word `infer` goes, with the spaces before it unless a comment is there.
    const Span gap{&source, tokens[tokens.size() - 2].span.end, tokens.back().span.begin};
    const bool is_blank = gap.text().find_first_not_of(" \t\r\n") == std::string_view::npos;
    edits.push_back({{is_blank ? gap.begin : gap.end, tokens.back().span.end}, ""});
    offer("Insert the inferred lemmas", edits, nullptr);
  }

  Json actions = Json::array();

 private:
  [[nodiscard]] const OutlineEntry* closed_block_at(std::size_t offset) const {
    for (const OutlineEntry& entry : analysis_.index().outline) {
      if (entry.kind == SymbolKind::Block && entry.whole.begin <= offset && offset < entry.whole.end)
        return entry.whole.text().ends_with("close") ? &entry : nullptr;
    }
    return nullptr;
  }

  // The blocks of a split hold the declarations that stood before the reduction, so nothing else may be in the old one.
  [[nodiscard]] bool ends_with_only_command(const OutlineEntry& block) const {
    std::size_t commands = 0;
    for (const Passage& passage : analysis_.index().passages) {
      const Span span = passage.span;
      if (span.begin < block.selection.end || span.end >= block.whole.end) continue;
      if (!find_command(Name(span.text().substr(0, span.text().find_first_of(" \t\r\n("))))) continue;
      const std::vector<std::string> after = words_in({span.file, span.end, block.whole.end});
      if (!std::ranges::all_of(after, [](const std::string& word) { return word == "." || word == "close"; }))
        return false;
      ++commands;
    }
    return commands == 1 && !contains(words_in(block.whole), "let");
  }

  [[nodiscard]] const OutlineEntry* definition_of(const Inference& inference) const {
    for (const OutlineEntry& entry : analysis_.index().outline) {
      if (entry.kind == SymbolKind::Module && entry.name == inference.module && entry.detail != "make" &&
          entry.whole.begin < inference.defined_at && inference.defined_at <= entry.whole.end &&
          entry.whole.text().ends_with('}'))
        return &entry;
    }
    return nullptr;
  }

  [[nodiscard]] std::string new_module_name(std::string_view title) const {
    const std::string stem = fmt::format("{}-LEMMAS", title.substr(0, title.find_first_of(" ([{*+")));
    std::string name = stem;
    for (int number = 2; contains(analysis_.library().module_names(), Name(name)); ++number)
      name = fmt::format("{}{}", stem, number);
    return name;
  }

  void offer(std::string_view title, const std::vector<TextEdit>& edits, const Finding* finding) {
    const bool uses_returns = document_.text.find("\r\n") != std::string::npos;
    Json list = Json::array();
    for (const TextEdit& edit : edits) {
      std::string text;
      for (const char byte : edit.text) text.append(byte == '\n' && uses_returns ? "\r" : "").push_back(byte);
      list.push_back({{"range", range_json(document_.lines, edit.replaced)}, {"newText", text}});
    }
    const Json change{{"textDocument", {{"uri", document_.uri}, {"version", document_.version}}}, {"edits", list}};
    Json action{{"title", title}, {"kind", "quickfix"}, {"edit", {{"documentChanges", Json::array({change})}}}};
    if (finding) action["diagnostics"] = Json::array({diagnostic_of(document_, *finding)});
    actions.push_back(std::move(action));
  }

  Analysis& analysis_;
  const Document& document_;
};

}  // namespace

Json code_actions(Documents& documents, Document& document, Stretch wanted) {
  constexpr std::size_t kMostActions = 100;
  // The cursor may be anywhere on the line.
  wanted = {document.lines.offset_of({document.lines.point_at(wanted.begin).line, 0}),
            std::min(document.text.find_first_of("\r\n", wanted.end), document.text.size())};
  ActionList list(documents.analysis_of(document), document);
  for (const Result& result : document.derived.results) {
    if (!result.inference.names.empty() && wanted.touches(result.command)) list.offer_for(result);
  }
  if (!document.derived.report) return list.actions;
  for (const Finding& finding : document.derived.report->findings) {
    if (list.actions.size() < kMostActions && wanted.touches(stretch_at(document, finding.place).value_or(Stretch())))
      list.offer_for(finding);
  }
  return list.actions;
}

}  // namespace doppio::lsp

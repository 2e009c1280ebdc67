#include "shell/lsp/queries.h"

#include "shell/completion.h"
#include "shell/lsp/meaning.h"

namespace doppio::lsp {
namespace {

Json nested_symbols(const Lines& lines, const std::vector<OutlineEntry>& entries) {
  Json symbols = Json::array();
  for (const OutlineEntry& entry : entries) {
    symbols.push_back({{"name", entry.name},
                       {"detail", entry.detail},
                       {"kind", entry.kind},
                       {"range", range_json(lines, stretch_of(entry.whole))},
                       {"selectionRange", range_json(lines, stretch_of(entry.selection))},
                       {"children", nested_symbols(lines, entry.parts)}});
  }
  return symbols;
}

// For a client that knows no hierarchy.
void list_symbols(const Document& document, const std::vector<OutlineEntry>& entries, const OutlineEntry* container,
                  Json& symbols) {
  for (const OutlineEntry& entry : entries) {
    symbols.push_back(
        {{"name", entry.name},
         {"kind", entry.kind},
         {"location", {{"uri", document.uri}, {"range", range_json(document.lines, stretch_of(entry.whole))}}}});
    if (container) symbols.back()["containerName"] = container->name;
    list_symbols(document, entry.parts, &entry, symbols);
  }
}

// What is being typed seldom parses, so it may have no passage. Then it takes the module of the one before it.
ModulePtr scope_near(const Index& index, std::size_t offset) {
  const Passage* around = nullptr;
  const Passage* before = nullptr;
  for (const Passage& passage : index.passages) {
    if (passage.span.begin > offset) continue;
    if (offset <= passage.span.end) around = &passage;
    if (!before || passage.span.end >= before->span.end) before = &passage;
  }
  return around ? around->scope : before ? before->scope : nullptr;
}

}  // namespace

Json hover_at(Documents& documents, Document& document, std::size_t offset) {
  const std::optional<Meaning> meaning = meaning_at(documents.analysis_of(document), offset);
  std::string text = meaning ? meaning->description : "";
  Stretch shown = meaning ? stretch_of(meaning->word) : Stretch();
  for (const Result& result : document.derived.results) {
    if (result.why.empty() || !result.command.touches({offset, offset})) continue;
    text += (text.empty() ? "" : "\n\n") + result.why;
    if (!meaning) shown = result.command;
  }
  if (text.empty()) return nullptr;
  return {{"contents", {{"kind", "plaintext"}, {"value", text}}}, {"range", range_json(document.lines, shown)}};
}

Json definitions_at(Documents& documents, Document& document, std::size_t offset) {
  Json places = Json::array();
  for (const Span span : meaning_at(documents.analysis_of(document), offset).value_or(Meaning()).declarations) {
    if (const Json place = documents.location(span); !place.is_null()) add_unique(places, place);
  }
  return places;
}

Json completions_at(Documents& documents, Document& document, std::size_t offset) {
  Analysis& analysis = documents.analysis_of(document);
  const std::string_view typed = std::string_view(document.text).substr(0, offset);
  const std::string_view line = typed.substr(typed.find_last_of("\r\n") + 1);
  const std::string_view word = line.substr(line.find_last_of(kWordBreaks) + 1);
  const std::optional<std::vector<std::string>> words = complete_word(
      analysis.session(), line.substr(0, line.size() - word.size()), word, true, scope_near(analysis.index(), offset));
  // An editor's own idea of a word would stop at `-`.
  const Json replaced = range_json(document.lines, {offset - word.size(), offset});
  Json items = Json::array();
  for (const std::string& whole : words.value_or(std::vector<std::string>()))
    items.push_back({{"label", whole}, {"textEdit", {{"range", replaced}, {"newText", whole}}}});
  return items;
}

Json symbols_in(Documents& documents, Document& document, bool is_nested) {
  const std::vector<OutlineEntry>& outline = documents.analysis_of(document).index().outline;
  if (is_nested) return nested_symbols(document.lines, outline);
  Json symbols = Json::array();
  list_symbols(document, outline, nullptr, symbols);
  return symbols;
}

}  // namespace doppio::lsp

#include "shell/lsp/index.h"

#include <fmt/format.h>

namespace doppio::lsp {
namespace {

OutlineEntry entry_of(const Token& name, SymbolKind kind, std::string detail = {}) {
  return {name.text.str(), std::move(detail), kind, name.span, name.span};
}

void list_sorts(const SortDecl& decl, std::vector<OutlineEntry>& entries) {
  for (const std::vector<Tokens>& chain : decl.chains) {
    for (const Tokens& group : chain) {
      for (const Token& name : group) {
        const auto is_listed = [&](const OutlineEntry& entry) {
          return entry.kind == SymbolKind::Sort && name.is(entry.name);
        };
        if (std::ranges::none_of(entries, is_listed)) entries.push_back(entry_of(name, SymbolKind::Sort));
      }
    }
  }
}

void list_operators(const OpDecl& decl, std::vector<OutlineEntry>& entries) {
  const bool constant = decl.arguments.empty();
  const std::string rank = fmt::format("{}-> {}", constant ? "" : text_of(decl.arguments) + " ", decl.result.view());
  for (const OpName& name : decl.names)
    entries.push_back(entry_of({name_of_form(name.form), false, name.span},
                               constant ? SymbolKind::Constant : SymbolKind::Operator, rank));
}

OutlineEntry entry_of(const AxiomDecl& axiom) {
  const std::string left = text_of(axiom.lhs);
  const bool labelled = !axiom.labels.empty() && !axiom.labels[0].view().starts_with(':');
  return {labelled ? axiom.labels[0].str() : left, labelled ? left : "",
          axiom.kind == AxiomKind::Equation ? SymbolKind::Equation : SymbolKind::Transition, axiom.span, axiom.span};
}

}  // namespace

void Index::add(Passage passage) {
  passage.definitions = definitions.size();
  if (is_in_document(passage.span)) passages.push_back(std::move(passage));
}

void Index::add_parts(const Declaration& declaration, const ModulePtr& scope, std::vector<OutlineEntry>& entries) {
  const auto add_name = [&](const Token& name, SymbolKind kind, std::string detail) {
    local_names.push_back({name, scope});
    entries.push_back(entry_of(name, kind, std::move(detail)));
  };
  std::visit(Overloaded{[&](const SortDecl& sorts) { list_sorts(sorts, entries); },
                        [&](const OpDecl& operators) { list_operators(operators, entries); },
                        [&](const VarDecl& variables) {
                          for (const Token& name : variables.names)
                            add_name(name, SymbolKind::Variable, variables.sort.text.str());
                        },
                        [&](const AxiomDecl& axiom) {
                          add({axiom.span, scope, {axiom.lhs, axiom.rhs, axiom.condition}});
                          entries.push_back(entry_of(axiom));
                        },
                        [&](const LetDecl& let) {
                          add({span_of(let.term), scope, {let.term}});
                          add_name(let.name, SymbolKind::Constant, "");
                        },
                        [&](const ImportDecl& import) {
                          add({import.module.span, scope, {}, true});
                        },
                        [](const auto&) {}},
             declaration);
}

void Index::add_module(const Token& keyword, const ModuleDecl& decl, const ModulePtr& module, Span whole) {
  OutlineEntry entry{decl.name.text.str(), keyword.text.str(), SymbolKind::Module, whole, decl.name.span};
  add({whole, module});
  for (const ParameterDecl& parameter : decl.parameters) add({parameter.theory.span, module, {}, true});
  for (const Declaration& declaration : decl.declarations) add_parts(declaration, module, entry.parts);
  definitions.push_back({decl.name, fmt::format("{} {}", keyword.view(), decl.name.view())});
  add({decl.name.span, module, {}, true});
  if (is_in_document(whole)) outline.push_back(std::move(entry));
}

void Index::add_view(const ViewDecl& decl, const ModulePtr& target, Span whole) {
  const std::string ends = fmt::format("from {} to {}", decl.source.span.text(), decl.target.span.text());
  definitions.push_back({decl.name, fmt::format("view {} {}", decl.name.view(), ends)});
  add({whole, target, {}, true});
  if (is_in_document(whole)) outline.push_back({decl.name.text.str(), ends, SymbolKind::View, whole, decl.name.span});
}

void Index::open_block(Span command) {
  block_.reset();
  if (!is_in_document(command)) return;
  block_ = outline.size();
  outline.push_back({std::string(command.text()), "", SymbolKind::Block, command, command});
}

void Index::close_block(Span command) {
  if (block_) outline[*block_].whole = outline[*block_].whole.through(command);
  block_.reset();
}

void Index::add_declaration(const Declaration& declaration, const ModulePtr& scope, Span whole) {
  add({whole, scope});
  std::vector<OutlineEntry> entries;
  add_parts(declaration, scope, entries);
  if (!is_in_document(whole)) return;
  if (block_) outline[*block_].whole = outline[*block_].whole.through(whole);
  std::ranges::move(entries, std::back_inserter(block_ ? outline[*block_].parts : outline));
}

}  // namespace doppio::lsp

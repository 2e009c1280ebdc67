// What was where in a document: enough to tell later what a word means, and to give the outline.
#pragma once

#include "module/module.h"

namespace doppio::lsp {

// The values are the protocol's.
enum class SymbolKind {
  Module = 2,
  Block = 3,
  Sort = 5,
  Equation = 7,
  View = 11,
  Operator = 12,
  Variable = 13,
  Constant = 14,
  Transition = 24
};

struct OutlineEntry {
  std::string name;
  std::string detail;
  SymbolKind kind;
  Span whole;
  Span selection;  // Inside `whole`.
  std::vector<OutlineEntry> parts{};
};

// A stretch of the document whose words are looked up in one module. Passages nest, and the inner one comes later.
struct Passage {
  Span span;
  ModulePtr scope;              // Null outside any module.
  std::vector<Tokens> terms{};  // They share their on-the-fly variables. The first two are of one kind.
  bool names_modules = false;   // A module's name comes before a sort's here.
  std::size_t definitions = 0;  // How many of `Index::definitions` had been made.
};

// A module or a view.
struct Definition {
  Token name;
  std::string heading;
};

// A variable or a `let`. Modules do not keep where these were declared.
struct LocalName {
  Token name;
  ModulePtr scope;
};

// Names come from every file that is read; passages and the outline only from the document.
class Index {
 public:
  explicit Index(std::string document) : document_(std::move(document)) {}

  [[nodiscard]] bool is_in_document(Span span) const { return span.file && span.file->name == document_; }
  void add(Passage passage);
  void add_module(const Token& keyword, const ModuleDecl& decl, const ModulePtr& module, Span whole);
  void add_view(const ViewDecl& decl, const ModulePtr& target, Span whole);
  void open_block(Span command);
  void close_block(Span command);
  // One that is in no module, but perhaps in a block.
  void add_declaration(const Declaration& declaration, const ModulePtr& scope, Span whole);

  std::vector<Passage> passages;
  std::vector<Definition> definitions;
  std::vector<LocalName> local_names;
  std::vector<OutlineEntry> outline;

 private:
  void add_parts(const Declaration& declaration, const ModulePtr& scope, std::vector<OutlineEntry>& entries);

  std::string document_;
  std::optional<std::size_t> block_;  // In the outline.
};

}  // namespace doppio::lsp

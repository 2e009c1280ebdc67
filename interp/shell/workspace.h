// The module that commands work in, and the `open` block if there is one.
#pragma once

#include "module/library.h"

namespace doppio {

class Workspace {
 public:
  Workspace(Library& library, DiagnosticSink& sink) : library_(library), sink_(sink) {}

  void select(const ModuleExpr& expr);
  void open(const ModuleExpr& expr, Span where);
  void close(Span where);
  // Drops the block and the selection.
  void clear();
  [[nodiscard]] bool has_context() const { return current_ != nullptr; }
  // Null if there is none. Unlike `context`, it leaves the latest axioms of a block waiting.
  [[nodiscard]] const ModulePtr& current() const { return current_; }
  [[nodiscard]] bool is_open() const { return block_.has_value(); }
  // The block is spoilt: what follows in it would not mean what its author wrote.
  void spoil_block();

  // Outside a block only `let` has an effect.
  void declare(const Declaration& declaration, Span where);

  // The module named by `in M :`, or else the current one, with all its declarations in force.
  ModulePtr context(const std::optional<ModuleExpr>& named, Span where);
  [[nodiscard]] std::string title() const { return current_ ? current_->title : "doppio"; }

  // At a prompt the user sees each error at once and can mend it, so an error does not spoil the block.
  bool forgiving = false;

 private:
  struct Block {
    ModulePtr module;
    ModulePtr previous;
    Span span;
    // Axioms are parsed when the block is next needed, since they may use what is declared after them.
    std::vector<AxiomDecl> pending{};
    std::vector<std::pair<Operator*, OpDecl>> pending_identities{};
    bool spoilt = false;
  };

  void complete_block();

  Library& library_;
  DiagnosticSink& sink_;
  ModulePtr current_;
  Name selected_name_;  // If it was selected by name, so that a redefinition is followed.
  std::optional<Block> block_;
};

}  // namespace doppio

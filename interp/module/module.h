// A module: what it declares itself, and what it imports. `theory` gives the flat view that rewriting needs.
//
// A scratch module (`open`, or a case of a proof) has a base. As long as it adds only new operators and axioms, it
// shares the base's theory as a layer, so it costs what it adds.
#pragma once

#include <deque>
#include <memory>

#include "syntax/ast.h"
#include "syntax/scope.h"

namespace doppio {

class Module;
class Theory;
using ModulePtr = std::shared_ptr<Module>;

struct Import {
  ModulePtr module;
  ImportMode mode = ImportMode::Protecting;
  Name alias{};
};

struct Macro {
  Expr pattern;
  Expr replacement;
};

class Module final : public Scope {
 public:
  Module(Name name, std::string title, Denotation denotation, Span span);
  // A scratch module over `base`, which sees its variables too.
  static ModulePtr open(const ModulePtr& base);

  Name name;          // What qualifies its sorts: `LIST`.
  std::string title;  // How it is shown: `LIST(X <= NAT)`.
  Denotation denotation;
  Span span;
  bool is_parameter = false;
  bool from_prelude = false;
  bool faulty = false;
  const Sort* declared_principal_sort = nullptr;

  void add_import(Import import);
  const Sort* add_sort(Sort sort);
  void add_subsort(Subsort subsort);
  Operator* add_operator(Operator op);
  // A constant that stands for an arbitrary value.
  Expr add_constant(Name constant, const Sort* sort);
  // A batch goes in front of the axioms that the module has already.
  void add_axioms(std::vector<Axiom> batch);
  // Drops the flat theory, which is built again when it is next needed.
  void restructure();
  // Frees what can be worked out again, unless code has been compiled for it. No reference into it may be held.
  void release_caches() const;
  void add_macro(Macro macro) { macros_.push_back(std::move(macro)); }
  void add_variable(const Expr& variable);
  void bind(Name word, Expr value) { names_[word] = std::move(value); }

  [[nodiscard]] const ModulePtr& base() const { return base_; }
  [[nodiscard]] std::span<const Import> imports() const { return imports_; }
  [[nodiscard]] std::span<const std::unique_ptr<Sort>> own_sorts() const { return sorts_; }
  [[nodiscard]] std::span<const Subsort> own_subsorts() const { return subsorts_; }
  [[nodiscard]] std::span<const std::unique_ptr<Operator>> own_operators() const { return operators_; }
  // In the order in which they are tried.
  [[nodiscard]] std::span<const std::unique_ptr<Axiom>> own_axioms() const { return axioms_; }
  [[nodiscard]] std::span<const Macro> own_macros() const { return macros_; }
  [[nodiscard]] const Exprs& own_variables() const { return variables_; }

  // This module and all that it imports, each after those that it imports itself.
  [[nodiscard]] const std::vector<const Module*>& closure() const;
  [[nodiscard]] bool includes(const Module* other) const { return contains(closure(), other); }
  // The parameters that are still open: its own, then those of its imports.
  [[nodiscard]] std::vector<const Module*> parameters() const;
  // Null if it has no sort to offer.
  [[nodiscard]] const Sort* principal_sort() const;
  // Every axiom that it sees, the first to be tried first.
  [[nodiscard]] std::vector<const Axiom*> all_axioms() const;
  [[nodiscard]] Expr expand_macros(const Expr& expr) const;

  // The flat theory, with this module's layers in force. It stays so until another module that shares it asks.
  [[nodiscard]] Theory& theory() const;
  // Changes whenever the module's operators or axioms do, and is never the same for two modules.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  [[nodiscard]] const Signature& signature() const override;
  [[nodiscard]] const Grammar& grammar() const override;
  [[nodiscard]] Expr lookup(Name word) const override;
  [[nodiscard]] std::vector<std::string_view> names() const override;
  [[nodiscard]] SmallVector<const Sort*> find_sorts(std::string_view text) const override;
  [[nodiscard]] SmallVector<const Operator*> find_operators(Name op_name, std::string_view qualifier) const override;
  [[nodiscard]] std::vector<const Sort*> visible_sorts() const override;

 private:
  using SortTable = HashMap<Name, SmallVector<const Sort*>>;
  void touch();
  [[nodiscard]] const SortTable& sort_table() const;
  [[nodiscard]] std::vector<const Module*> qualified_by(std::string_view qualifier) const;
  [[nodiscard]] bool sees_macros() const;

  ModulePtr base_;
  bool layered_ = false;  // It shares the theory of its base.
  std::uint64_t revision_ = 0;
  std::uint64_t first_revision_ = 0;  // Tells it from other modules, as an address that is used again would not.
  std::vector<Import> imports_;
  std::vector<std::unique_ptr<Sort>> sorts_;
  std::vector<Subsort> subsorts_;
  std::vector<std::unique_ptr<Operator>> operators_;
  std::vector<std::unique_ptr<Axiom>> axioms_;
  std::vector<Macro> macros_;
  Exprs variables_;
  HashMap<Name, Expr> names_;

  mutable std::vector<const Module*> closure_;
  mutable std::optional<SortTable> sort_table_;
  mutable std::shared_ptr<Theory> theory_;
  friend class Theory;
};

}  // namespace doppio

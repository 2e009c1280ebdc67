// Adds declarations to a module, resolving their names and parsing their terms.
#pragma once

#include "module/module.h"
#include "support/diagnostic.h"

namespace doppio {

class Builder {
 public:
  Builder(Module& module, DiagnosticSink& sink) : module_(module), sink_(sink) {}

  void declare_sorts(const SortDecl& decl);
  // The operators that need `parse_identity`, which has to wait until their identity elements are declared.
  std::vector<Operator*> declare_operators(const OpDecl& decl);
  // Once the sorts are ordered: `assoc` and `comm` need arguments of one kind. Also finds cycles among the sorts.
  void check_attributes();
  void parse_identity(Operator& op, const OpDecl& decl);
  void declare_variables(const VarDecl& decl);
  void define(const LetDecl& decl);
  void define(const MacroDecl& decl);
  // A term of a command, with `#define` applied.
  [[nodiscard]] Expr parse_term(TokenSpan tokens, std::optional<SortId> wanted = std::nullopt) const;
  // `locals` are on-the-fly variables that the axiom may use.
  [[nodiscard]] Axiom parse_axiom(const AxiomDecl& decl, const Exprs& locals = {}) const;
  // Like `parse_axiom`; warns about an axiom that cannot be a rule, and marks it so.
  [[nodiscard]] Axiom parse_rule(const AxiomDecl& decl) const;

 private:
  const Sort* declare_sort(const Token& name, const SortDecl& decl);

  Module& module_;
  DiagnosticSink& sink_;
};

// A variable of the right side or the condition that matching the left side does not bind; null if there is none.
Expr unbound_variable(const Axiom& axiom);

}  // namespace doppio

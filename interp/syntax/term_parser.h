// Parses the terms of one axiom or command, which share their on-the-fly variables.
#pragma once

#include <optional>

#include "support/diagnostic.h"
#include "syntax/scope.h"

namespace doppio {

// The best reading of a term in one kind.
struct Reading {
  Expr term;
  SortId sort;
  std::uint32_t misfits;
  std::optional<Diagnostic> ambiguity;  // Set if another reading is just as good.
};

class TermParser {
 public:
  explicit TermParser(const Scope& scope, Exprs locals = {}) : scope_(scope), locals_(std::move(locals)) {}

  // One reading for each kind that the term can have, best first. Throws if there is none.
  std::vector<Reading> readings(TokenSpan tokens);
  // The one best reading, in the kind of `wanted` if that is given. Throws if it is ambiguous.
  Expr parse(TokenSpan tokens, std::optional<SortId> wanted = std::nullopt);
  // Like `parse`, but hands back an ambiguity with the reading that was taken.
  Reading best_reading(TokenSpan tokens, std::optional<SortId> wanted = std::nullopt);

  [[nodiscard]] const Exprs& locals() const { return locals_; }

 private:
  const Scope& scope_;
  Exprs locals_;
};

Diagnostic describe_ambiguity(const Scope& scope, Span span, const Expr& first, const Expr& second);

}  // namespace doppio

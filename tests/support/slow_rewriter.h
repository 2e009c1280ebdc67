// The slow, obvious twin of the engine: terms are flattened, sorted trees; matching tries every way to share out the
// elements; rewriting is innermost. It agrees with the engine on terminating, confluent and complete specifications.
#pragma once

#include <map>
#include <set>

#include "module/module.h"

namespace doppio::testing {

struct Tree {
  SymbolId symbol = SymbolId::Nothing;
  std::string text{};               // Of a literal or a variable.
  SortId sort = SortId::Universal;  // Of a variable.
  std::vector<Tree> args{};
  bool operator==(const Tree& other) const;
  bool operator<(const Tree& other) const;
};

using TreeBindings = std::map<std::string, Tree>;

// Thrown rather than trying too many ways to share out a collection.
struct TooLarge : std::exception {};

class SlowRewriter {
 public:
  explicit SlowRewriter(const Module& module) : signature_(module.signature()), axioms_(module.all_axioms()) {}

  [[nodiscard]] Tree tree(const Expr& expr) const;
  [[nodiscard]] std::set<TreeBindings> matches(const Tree& pattern, const Tree& subject,
                                               const TreeBindings& bound = {}) const;
  [[nodiscard]] Tree normalise(const Tree& term, const TreeBindings& bindings = {}) const;
  // By transitions at the top.
  [[nodiscard]] std::set<Tree> successors(const Tree& state) const;
  [[nodiscard]] std::set<Tree> reachable(const Tree& start) const;

 private:
  [[nodiscard]] Tree make(SymbolId symbol, const std::vector<Tree>& args) const;
  [[nodiscard]] SortId sort_of(const Tree& term) const;
  [[nodiscard]] std::vector<Tree> elements(SymbolId symbol, const Tree& term) const;
  [[nodiscard]] std::vector<std::vector<Tree>> divisions(SymbolId symbol, const Tree& subject, std::size_t parts) const;
  [[nodiscard]] std::optional<Tree> compute(const Tree& term) const;
  [[nodiscard]] std::vector<Tree> results(const Axiom& axiom, const Tree& term, bool all) const;

  const Signature& signature_;
  std::vector<const Axiom*> axioms_;
};

}  // namespace doppio::testing

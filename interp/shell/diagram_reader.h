// Reads the body of a diagram: first as clauses of tokens, and then, for one claim, as nodes, edges and steps.
#pragma once

#include "prove/temporal/diagram.h"
#include "shell/temporal_claim.h"

namespace doppio::temporal {

// `KEYWORD ... .`, and for a compound node the clauses in the braces after it.
struct Clause {
  Token keyword;
  Tokens tokens;
  std::optional<std::vector<Clause>> inner{};

  [[nodiscard]] Span span() const { return tokens.empty() ? keyword.span : keyword.span.through(tokens.back().span); }
};

// After `{`, up to and including its `}`.
std::vector<Clause> read_clauses(Reader& reader);

class DiagramReader {
 public:
  explicit DiagramReader(ReadClaim& claim) : claim_(claim) {}

  // These two pass over `claim` and `use`.
  Diagram diagram(std::string name, DiagramKind kind, std::span<const Clause> clauses);
  std::vector<RefinementStep> steps(std::span<const Clause> clauses);

  // The conditions of fairness that the clauses have named.
  std::vector<Demand> demands;

 private:
  struct Arrow {
    std::vector<EdgeLabel> labels;
    std::vector<std::size_t> sources;
    std::vector<std::size_t> targets;
  };

  void add_nodes(std::span<const Clause> clauses, std::optional<std::size_t> compound, Diagram& diagram);
  void add_details(std::span<const Clause> clauses, DiagramKind kind, Diagram& diagram);
  RefinementStep split(const Clause& clause);
  void name_node(const Token& name);
  [[nodiscard]] std::vector<std::size_t> nodes(TokenSpan names, const Clause& clause) const;
  // `[LABELS]:` at the front, if it is there, which is taken off.
  std::vector<EdgeLabel> take_labels(Tokens& tokens, bool must_be_fair);
  EdgeLabel label(const Token& name, TokenSpan process, bool must_be_fair);
  Arrow arrow(const Clause& clause, bool must_be_fair);
  Expr term(TokenSpan tokens, Span where);
  Expr assertion(TokenSpan tokens, Span where);
  RankTuple rank(TokenSpan tokens, Span where);

  ReadClaim& claim_;
  std::vector<std::string_view> names_;
};

}  // namespace doppio::temporal

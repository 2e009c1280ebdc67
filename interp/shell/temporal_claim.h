// What the temporal commands share: the claim `START |= FORMULA`, and how a command ends.
#pragma once

#include "explore/temporal/formula_parser.h"
#include "explore/temporal/rule_fairness.h"
#include "report/picture.h"
#include "shell/session.h"

namespace doppio::temporal {

// A claim as it was read. It cannot move, since its parser refers to its parts.
class ReadClaim {
 public:
  // `tokens` are `START |= FORMULA`.
  ReadClaim(ModulePtr context, TokenSpan tokens, Span where);
  ReadClaim(const ReadClaim&) = delete;
  ReadClaim& operator=(const ReadClaim&) = delete;

  ModulePtr module;
  Span span;
  std::string text;
  RuleFairness fairness;
  TermParser terms;
  Formulas formulas;
  std::optional<FormulaParser> parser;
  Expr start;              // A state; null if the claim is about all that satisfy
  Expr initial_condition;  // this assertion.
  FormulaId formula = FormulaId::True;

  // The variables of the assertions other than the state.
  [[nodiscard]] Exprs parameters() const;
};

struct Finding {
  Verdict verdict = Verdict::Unknown;
  std::string detail;
  std::vector<std::string> trusted{};
  std::optional<Picture> picture{};
};

// Prints the claim, does the work, and concludes. A limit of time or memory makes the verdict `unknown`.
Verdict settle(Session& session, std::string_view verb, const ReadClaim& claim, FunctionRef<Finding()> work);

// If the last reduction made a search, lets `export dot` draw its graph.
void offer_search_picture(Session& session);

}  // namespace doppio::temporal

// What the temporal commands share: the claim `START |= FORMULA`, and how a command ends.
#pragma once

#include "explore/temporal/formula_parser.h"
#include "prove/temporal/claim.h"
#include "report/picture.h"
#include "shell/session.h"

namespace doppio::temporal {

// A claim as it was read. It cannot move, since its parser refers to its parts.
class ReadClaim : public Claim {
 public:
  // `tokens` are `START |= FORMULA`.
  ReadClaim(ModulePtr context, TokenSpan tokens, Span where);
  ReadClaim(const ReadClaim&) = delete;
  ReadClaim& operator=(const ReadClaim&) = delete;

  Span span;
  std::string text;
  TermParser terms;
  std::optional<FormulaParser> parser;
};

struct Finding {
  Verdict verdict = Verdict::Unknown;
  std::string detail;
  std::vector<std::string> trusted{};
  std::optional<Picture> picture{};
  exhibit::Exhibits paths{};
};

// Removes `limit N` from the end.
std::optional<std::size_t> take_limit(Tokens& tokens);

// Prints the claim, does the work, and concludes. A limit of time or memory makes the verdict `unknown`.
Finding settle(Session& session, std::string_view verb, const Module& module, const std::string& text, Span span,
               FunctionRef<Finding()> work);
// An invariant that is proved is kept for later proofs.
void settle(Session& session, std::string_view verb, const ReadClaim& claim, FunctionRef<Finding()> work);

// If the last reduction made a search, lets `export dot` draw its graph.
void offer_search_picture(Session& session);

}  // namespace doppio::temporal

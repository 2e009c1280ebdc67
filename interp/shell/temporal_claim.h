// What the temporal commands share: the claim `START |= FORMULA`, and how a command ends.
#pragma once

#include "explore/temporal/formula_parser.h"
#include "prove/temporal/claim.h"
#include "report/picture.h"
#include "shell/session.h"

namespace doppio::temporal {

constexpr std::string_view kSearchCaption = "The states that were reached";

// A claim as it was read. It cannot move, since its parser refers to its parts.
class ReadClaim : public Claim {
 public:
  // `tokens` are `START |= FORMULA`.
  ReadClaim(ModulePtr context, TokenSpan tokens, Span where);
  ReadClaim(const ReadClaim&) = delete;
  ReadClaim& operator=(const ReadClaim&) = delete;

  std::string text;
  std::string meaning;  // The same for two claims that were parsed to the same, after macros.
  TermParser terms;
  std::optional<FormulaParser> parser;
};

// A result, as it is shown.
struct Presentation {
  Verdict verdict;
  TheoremPtr theorem;
  std::string detail;
  std::vector<std::string> trusted{};
  std::optional<Picture> picture{};
  exhibit::Exhibits paths{};
  ProofSubject subject{};
};

// Removes `limit N` from the end.
std::optional<std::size_t> take_limit(Tokens& tokens);

// Prints the claim, before the work starts.
void announce_claim(Session& session, std::string_view verb, const Module& module, const std::string& text);
// Prints the result, offers its picture for export, and concludes.
void present(Session& session, const std::string& text, Span span, Presentation shown);

// If the last reduction made a search, lets `export dot` draw its graph.
void offer_search_picture(Session& session);

}  // namespace doppio::temporal

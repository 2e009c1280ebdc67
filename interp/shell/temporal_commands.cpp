// `modelcheck`.
#include <fmt/core.h>

#include <charconv>

#include "report/temporal_text.h"
#include "shell/command.h"
#include "shell/temporal_claim.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

using namespace temporal;

constexpr std::size_t kUsualStateLimit = 10'000'000;

// `limit N` at the end.
std::optional<std::size_t> take_limit(Tokens& tokens) {
  if (tokens.size() < 2 || !tokens[tokens.size() - 2].is("limit")) return std::nullopt;
  const std::string_view digits = tokens.back().view();
  std::size_t limit = 0;
  const std::from_chars_result read = std::from_chars(digits.begin(), digits.end(), limit);
  if (read.ec != std::errc() || read.ptr != digits.end()) return std::nullopt;
  tokens.resize(tokens.size() - 2);
  return limit;
}

Finding check_states(Session& session, ReadClaim& claim, std::size_t most_states) {
  const FormulaId formula = claim.formulas.all(claim.formula);
  const CheckResult result =
      model_check(session.engine(), {*claim.module, claim.fairness, claim.formulas, claim.parser->state(), most_states},
                  claim.start, formula);
  const Printer printer(*claim.module);
  const Verdict verdict = !result.holds ? Verdict::Unknown : *result.holds ? Verdict::Proved : Verdict::Refuted;
  return {verdict, describe_check(printer, claim.formulas, result), {}, picture_of_check(printer, claim.text, result)};
}

void modelcheck(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  Tokens tokens = reader.until_period(keyword);
  const Span span = keyword.span.through(tokens.empty() ? keyword.span : tokens.back().span);
  const std::optional<std::size_t> limit = take_limit(tokens);
  ReadClaim claim(session.workspace().context(named, span), tokens, span);
  if (!claim.start || !claim.start.is_ground() || !claim.parameters().empty())
    throw Error(span, "expected one state to start from, and no variable but the one for the state");
  settle(session, "modelcheck", claim, [&] { return check_states(session, claim, limit.value_or(kUsualStateLimit)); });
}

}  // namespace

std::span<const Command> temporal_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"modelcheck", "modelcheck [in MODULE :] START |= FORMULA [limit N] .",
       "Checks a formula of CTL* on the fair paths from a state.", modelcheck},
  });
  return kCommands;
}

}  // namespace doppio

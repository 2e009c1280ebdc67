// `verify`, `lemma` and `export`.
#include <fmt/core.h>

#include <system_error>

#include "api/proofs.h"
#include "module/builder.h"
#include "report/output_file.h"
#include "report/proof_exhibits.h"
#include "report/proof_json.h"
#include "report/proof_text.h"
#include "report/score_text.h"
#include "shell/command.h"
#include "shell/invariant_reader.h"
#include "shell/session.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

void conclude(Session& session, const std::shared_ptr<const Verification>& result, Span span, ProofSubject subject) {
  if (result->theorem) subject.theorems = {result->theorem};
  const std::string detail = describe_verification(*result);
  session.console().write(fmt::format("-- {}\n{}", result->claim, detail));
  session.exports["json"] = [result] { return proof_json(*result); };
  session.exports["score"] = [result, revision = result->module->revision(), &session] {
    if (!is_established(result->verdict)) throw Error({}, "the last result is no proof, so it has no proof score");
    if (result->module->revision() != revision) throw Error({}, "the `open` block has changed since the proof");
    return score_text(*result, session.engine());
  };
  session.conclude({span,
                    result->claim,
                    result->verdict,
                    {},
                    detail,
                    [result] { return exhibits_of(*result); },
                    result->theorem ? result->theorem->provisos() : std::vector<SideCondition>(),
                    std::move(subject)});
}

void verify_command(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens all = reader.until_period(keyword);
  session.exports.clear();
  const Span span = all.empty() ? keyword.span : keyword.span.through(all.back().span);
  const bool infers = all.size() > find_outside_parentheses(all, "from") + 2 && all.back().is("infer");
  const TokenSpan tokens = TokenSpan(all).first(all.size() - (infers ? 1 : 0));
  require_invariant(tokens, span);
  VerifyRequest request = read_invariant(session, session.workspace().context(named, span), tokens, span);
  request.infer = infers;
  conclude(session, api::verify(request, session.engine(), session.state<Knowledge>()), span,
           {request.module, {}, request.predicates, {request.initial_state, request.initial_predicate}, infers});
}

void lemma_command(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens tokens = reader.until_period(keyword);
  session.exports.clear();
  if (tokens.empty()) throw Error(keyword.span, "expected a term after `lemma`");
  const Span span = keyword.span.through(tokens.back().span);
  const ModulePtr module = session.workspace().context(named, span);
  const Expr formula = Builder(*module, session).parse_term(tokens);
  conclude(session, api::lemma(module, formula, span_of(tokens), session.engine(), session.state<Knowledge>()), span,
           {module, {formula}});
}

void export_command(Session& session, Reader& reader, const Token& keyword) {
  const Tokens tokens = reader.until_period(keyword);
  if (tokens.size() != 2 || !tokens[1].is_string() || tokens[1].view().size() < 3) {
    throw Error(keyword.span, "expected a format and a file name in quotes after `export`",
                "as in `export score \"proof.cafe\" .`");
  }
  const auto format = session.exports.find(std::string(tokens[0].view()));
  if (format == session.exports.end()) {
    std::string offered;
    for (const auto& entry : session.exports) offered += (offered.empty() ? "" : ", ") + entry.first;
    if (offered.empty()) throw Error(keyword.span, "there is no result to export");
    throw Error(tokens[0].span, fmt::format("the last result cannot be exported as {}", quote(tokens[0].view())),
                "it can be exported as " + offered);
  }
  const std::string path(tokens[1].view().substr(1, tokens[1].view().size() - 2));
  if (!session.options().allow_writing) {
    return session.report({Severity::Note,
                           tokens[1].span,
                           fmt::format("{} is not written, as this run may not write files", quote(path)),
                           {}});
  }
  const std::string text = format->second();
  session.console().flush();
  try {
    replace_file(path, text);
  } catch (const std::system_error& failure) {
    throw Error(tokens[1].span, failure.what());
  }
  session.console().line(fmt::format("-- exported to {}", path));
}

}  // namespace

std::span<const Command> proof_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"verify", "verify [in MODULE :] PREDICATE, ... from INIT [infer] .",
       "Proves that the predicates hold in every reachable state, or shows why not. `infer` looks for missing lemmas.",
       verify_command},
      {"lemma", "lemma [in MODULE :] TERM .",
       "Proves a Boolean term for all values of its variables, and keeps it for later proofs.", lemma_command},
      {"export", "export {score | json | dot | html} \"FILE\" .", "Writes the last result to a file.", export_command},
  });
  return kCommands;
}

}  // namespace doppio

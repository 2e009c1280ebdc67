// `verify`, `lemma` and `export`.
#include "shell/proof_commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <system_error>

#include "api/proofs.h"
#include "module/builder.h"
#include "prove/dependencies.h"
#include "report/output_file.h"
#include "report/proof_exhibits.h"
#include "report/proof_json.h"
#include "report/proof_text.h"
#include "report/score_text.h"
#include "shell/command.h"
#include "shell/invariant_reader.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

// `shown` is what has been printed of it already, below its heading.
Outcome conclude(Session& session, const std::shared_ptr<const Verification>& result, Span span, ProofSubject subject,
                 const std::optional<std::string>& shown = {}) {
  if (result->theorem) subject.theorems = {result->theorem};
  const std::string detail = describe_verification(*result);
  if (!shown) session.console().write(fmt::format("-- {}\n", result->claim));
  session.console().write(std::string_view(detail).substr(shown && detail.starts_with(*shown) ? shown->size() : 0));
  session.exports["json"] = [result] { return proof_json(*result); };
  session.exports["score"] = [result, revision = result->module->revision(), &session] {
    if (!is_established(result->verdict)) throw Error({}, "the last result is no proof, so it has no proof score");
    if (result->module->revision() != revision) throw Error({}, "the `open` block has changed since the proof");
    return score_text(*result, session.engine());
  };
  InferredLemmas& lemmas = session.state<InferredLemmas>();
  lemmas = {declare_definitions(*result->module, result->inferred), {}};
  for (const Axiom& definition : result->inferred) add_unique(lemmas.names, definition.lhs.op()->name.str());
  Outcome outcome{span,
                  result->claim,
                  result->verdict,
                  describe_assumed(*result),
                  detail,
                  [result] { return exhibits_of(*result); },
                  result->theorem ? result->theorem->provisos() : std::vector<SideCondition>(),
                  std::move(subject)};
  for (const std::string& trusted : outcome.trusted) session.console().line("taken on trust: " + trusted);
  session.conclude(outcome);
  return outcome;
}

// A proof of them all replaces the outcomes of the commands at `parts`.
std::shared_ptr<const Verification> prove_and_show(Session& session, const VerifyRequest& request,
                                                   std::span<const Span> parts) {
  std::optional<std::string> shown;
  VerifyRequest watched = request;
  watched.show_so_far = [&](const Verification& failed) {
    shown = describe_verification(failed);
    session.console().write(fmt::format("-- {}\n{}", failed.claim, *shown));
    session.console().flush();
  };
  std::shared_ptr<const Verification> result = api::verify(watched, session.engine(), session.state<Knowledge>());
  ProofSubject subject{
      request.module, {}, request.predicates, {request.initial_state, request.initial_predicate}, request.infer};
  // "For some value" is not what a claim on the same predicates means.
  const Outcome outcome =
      conclude(session, result, request.span, request.witnesses.empty() ? subject : ProofSubject(), shown);
  if (!session.listener || !is_established(outcome.verdict)) return result;
  for (const Span part : parts) {
    Outcome earlier = outcome;
    earlier.span = part;
    session.listener->on_outcome(earlier);
  }
  return result;
}

void verify_command(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens all = reader.until_period(keyword);
  session.exports.clear();
  const Span span = all.empty() ? keyword.span : keyword.span.through(all.back().span);
  const bool infers = all.size() > find_outside_parentheses(all, "from") + 2 && all.back().is("infer");
  const TokenSpan body = TokenSpan(all).first(all.size() - (infers ? 1 : 0));
  const std::size_t assuming = find_outside_parentheses(body, "assuming", find_outside_parentheses(body, "from"));
  const TokenSpan tokens = body.first(assuming);

  require_invariant(tokens, span);
  VerifyRequest request = read_invariant(session, session.workspace().context(named, span), tokens, span);
  request.infer = infers;
  if (assuming < body.size() && infers) throw Error(all.back().span, "`infer` cannot be combined with `assuming`");
  for (const TokenSpan name : assuming < body.size() ? between_commas(body.subspan(assuming + 1),
                                                                      "the name of a predicate", body[assuming].span)
                                                     : std::vector<TokenSpan>()) {
    const Operator* predicate = read_predicate(request, name);
    if (!predicate) throw Error(span_of(name), fmt::format("there is no predicate {}", quote(text_of(name))));
    add_unique(request.assumed, predicate);
  }
  run_verify(session, request);
}

void lemma_command(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens tokens = reader.until_period(keyword);
  session.exports.clear();
  if (tokens.empty()) throw Error(keyword.span, "expected a term after `lemma`");
  const Span span = keyword.span.through(tokens.back().span);
  const ModulePtr module = session.workspace().context(named, span);
  const Expr formula = Builder(*module, session).parse_term(tokens);
  run_lemma(session, module, formula, span_of(tokens), span);
}

void export_command(Session& session, Reader& reader, const Token& keyword) {
  const Tokens tokens = reader.until_period(keyword);
  if (tokens.size() != 2 || !tokens[1].is_string() || tokens[1].view().size() < 3) {
    throw Error(keyword.span, "expected a format and a file name in quotes after `export`",
                "as in `export score \"proof.cafe\" .`");
  }
  Token path = tokens[1];
  path.text = Name(path.view().substr(1, path.view().size() - 2));
  run_export(session, tokens[0], path, keyword.span);
}

}  // namespace

void run_verify(Session& session, const VerifyRequest& request) {
  const std::shared_ptr<const Verification> result = prove_and_show(session, request, {});
  if (!is_established(result->verdict)) return;
  Dependencies& dependencies = session.state<Dependencies>();
  dependencies.add(request, result->assumed);
  if (const std::optional<Dependencies::ClosedSet> closed = dependencies.take_closed(request)) {
    session.console().line("-- the set is closed: all that these invariants assume has been proved");
    prove_and_show(session, closed->request, closed->parts);
  } else if (!result->assumed.empty()) {
    std::vector<std::string_view> names;
    for (const Operator* predicate : dependencies.missing(request)) names.push_back(predicate->name.view());
    session.announce(fmt::format("-- still to be proved: {}", fmt::join(names, ", ")));
  }
}

void show_refutation(Session& session, const std::shared_ptr<const Verification>& result,
                     const VerifyRequest& request) {
  conclude(session, result, request.span, {request.module, {}, request.predicates, {request.initial_state}}, "");
}

void run_lemma(Session& session, const ModulePtr& module, const Expr& formula, Span formula_span, Span command) {
  conclude(session, api::lemma(module, formula, formula_span, session.engine(), session.state<Knowledge>()), command,
           {module, {formula}});
}

void run_export(Session& session, const Token& format, const Token& path, Span command) {
  const auto writer = session.exports.find(format.text.str());
  if (writer == session.exports.end()) {
    std::string offered;
    for (const auto& entry : session.exports) offered += (offered.empty() ? "" : ", ") + entry.first;
    if (offered.empty()) throw Error(command, "there is no result to export");
    throw Error(format.span, fmt::format("the last result cannot be exported as {}", quote(format.view())),
                "it can be exported as " + offered);
  }
  if (!session.options().allow_writing) {
    return session.report({Severity::Note,
                           path.span,
                           fmt::format("{} is not written, as this run may not write files", quote(path.view())),
                           {}});
  }
  const std::string text = writer->second();
  session.console().flush();
  try {
    replace_file(path.text.str(), text);
  } catch (const std::system_error& failure) {
    throw Error(path.span, failure.what());
  }
  session.console().line(fmt::format("-- exported to {}", path.view()));
}

std::span<const Command> proof_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"verify", "verify [in MODULE :] PREDICATE, ... from INIT [infer | assuming PREDICATE, ...] .",
       "Proves that the predicates hold in every reachable state, or shows why not. `infer` looks for missing lemmas.",
       verify_command},
      {"lemma", "lemma [in MODULE :] TERM .",
       "Proves a Boolean term for all values of its variables, and keeps it for later proofs.", lemma_command},
      {"export", "export {score | json | dot | html} \"FILE\" .", "Writes the last result to a file.", export_command},
  });
  return kCommands;
}

}  // namespace doppio

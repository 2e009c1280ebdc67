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
#include "shell/session.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

void conclude(Session& session, const std::shared_ptr<const Verification>& result, Span span) {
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
                    result->theorem ? result->theorem->provisos() : std::vector<SideCondition>()});
}

// The greatest declaration of each predicate of that name.
std::vector<const Operator*> predicates_named(const Module& module, TokenSpan tokens) {
  std::string name;
  for (const Token& token : tokens) name += token.view();
  const Signature& signature = module.signature();
  std::vector<const Operator*> found;
  for (const SymbolId id : signature.named(Name(name))) {
    const Symbol& symbol = signature.symbol(id);
    if (symbol.arity() > 0 && !symbol.polymorphic && symbol.top().result == signature.sorts().with_role(SortRole::Bool))
      found.push_back(symbol.top().op);
  }
  return found;
}

const Operator* find_predicate(const Module& module, TokenSpan tokens, std::optional<SortId> state) {
  const Signature& signature = module.signature();
  std::vector<const Operator*> found = predicates_named(module, tokens);
  const std::string name = quote(text_of(tokens));
  if (found.size() > 1 && state) {
    std::erase_if(found, [&](const Operator* op) {
      return std::ranges::none_of(op->arguments, [&](const Sort* sort) {
        return signature.sorts().same_kind(signature.sorts().id(sort), *state);
      });
    });
  }
  if (found.size() == 1) return found[0];
  if (found.size() > 1) throw Error(span_of(tokens), fmt::format("there are several predicates {} on states", name));
  if (!signature.named(tokens[0].text).empty()) {
    throw Error(span_of(tokens), fmt::format("{} is not the name of a predicate on states", name),
                "`verify` takes the names of operators with a state among their arguments and the result sort `Bool`");
  }
  std::vector<std::string_view> names;
  for (const Operator* op : signature.operators()) names.push_back(op->name.view());
  throw Error(span_of(tokens), fmt::format("there is no predicate {}", name),
              suggest_spelling(tokens[0].view(), names));
}

void read_initial_states(Session& session, TokenSpan tokens, TokenSpan first_goal, VerifyRequest& request) {
  Module& module = *request.module;
  const SortOrder& sorts = module.signature().sorts();
  std::vector<const Operator*> initial = predicates_named(module, tokens);
  std::erase_if(initial, [](const Operator* op) { return op->arity() != 1; });
  if (initial.size() > 1) {
    const Operator* goal = find_predicate(module, first_goal, std::nullopt);
    std::erase_if(initial, [&](const Operator* op) {
      return std::ranges::none_of(goal->arguments, [&](const Sort* sort) {
        return sorts.same_kind(sorts.id(sort), sorts.id(op->arguments[0]));
      });
    });
  }
  if (initial.size() > 1)
    throw Error(span_of(tokens), fmt::format("there are several predicates {}", quote(text_of(tokens))));
  if (initial.size() == 1) {
    request.initial_predicate = initial[0];
    return;
  }
  request.initial_state = Builder(module, session).parse_term(tokens);
  if (!request.initial_state.is_ground()) {
    throw Error(span_of(tokens), "the initial state has a variable", "describe a set of initial states by a predicate");
  }
}

void verify_command(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens all = reader.until_period(keyword);
  session.exports.clear();
  TokenSpan tokens = all;
  VerifyRequest request{nullptr, {}};
  request.span = all.empty() ? keyword.span : keyword.span.through(all.back().span);
  const std::size_t from = find_outside_parentheses(tokens, "from");
  request.infer = tokens.size() > from + 2 && tokens.back().is("infer");
  if (request.infer) tokens = tokens.first(tokens.size() - 1);
  if (from == 0 || from + 1 >= tokens.size()) {
    throw Error(request.span, "expected predicates, `from`, and the initial states",
                "as in `verify inv1, inv2 from init .`");
  }
  request.module = session.workspace().context(named, request.span);
  std::vector<TokenSpan> goals;
  for (std::size_t start = 0; start <= from;) {
    const std::size_t end = find_outside_parentheses(tokens.first(from), ",", start);
    if (end == start) throw Error(tokens[start].span, "expected the name of a predicate");
    goals.push_back(tokens.subspan(start, end - start));
    start = end + 1;
  }
  read_initial_states(session, tokens.subspan(from + 1), goals[0], request);
  const Signature& signature = request.module->signature();
  const SortId state = request.initial_state ? signature.sort_of(request.initial_state)
                                             : signature.sorts().id(request.initial_predicate->arguments[0]);
  for (const TokenSpan goal : goals) add_unique(request.predicates, find_predicate(*request.module, goal, state));
  conclude(session, api::verify(request, session.engine(), session.state<Knowledge>()), request.span);
}

void lemma_command(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens tokens = reader.until_period(keyword);
  session.exports.clear();
  if (tokens.empty()) throw Error(keyword.span, "expected a term after `lemma`");
  const Span span = keyword.span.through(tokens.back().span);
  const ModulePtr module = session.workspace().context(named, span);
  const Expr formula = Builder(*module, session).parse_term(tokens);
  conclude(session, api::lemma(module, formula, span_of(tokens), session.engine(), session.state<Knowledge>()), span);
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

#include "shell/invariant_reader.h"

#include <fmt/format.h>

#include "module/builder.h"

namespace doppio {
namespace {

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

SortId state_of(const VerifyRequest& request) {
  const Signature& signature = request.module->signature();
  return request.initial_state ? signature.sort_of(request.initial_state)
                               : signature.sorts().id(request.initial_predicate->arguments[0]);
}

}  // namespace

std::vector<TokenSpan> between_commas(TokenSpan tokens, std::string_view what, Span where) {
  std::vector<TokenSpan> parts;
  for (std::size_t start = 0; start <= tokens.size();) {
    const std::size_t end = find_outside_parentheses(tokens, ",", start);
    if (end == start) throw Error(start < tokens.size() ? tokens[start].span : where, fmt::format("expected {}", what));
    parts.push_back(tokens.subspan(start, end - start));
    start = end + 1;
  }
  return parts;
}

void require_invariant(TokenSpan tokens, Span where) {
  const std::size_t from = find_outside_parentheses(tokens, "from");
  if (from == 0 || from + 1 >= tokens.size())
    throw Error(where, "expected predicates, `from`, and the initial states", "as in `verify inv1, inv2 from init .`");
}

bool is_invariant(const Module& module, TokenSpan tokens) {
  const std::size_t from = find_outside_parentheses(tokens, "from");
  const auto has_from = [](const Operator* op) { return contains(op->form, Name("from")); };
  const TokenSpan first = tokens.first(std::min(from, find_outside_parentheses(tokens, ",")));
  return from < tokens.size() &&
         (!predicates_named(module, first).empty() || std::ranges::none_of(module.signature().operators(), has_from));
}

VerifyRequest read_invariant(Session& session, ModulePtr module, TokenSpan tokens, Span where) {
  require_invariant(tokens, where);
  const std::size_t from = find_outside_parentheses(tokens, "from");
  VerifyRequest request{std::move(module), {}};
  request.span = where;
  const std::vector<TokenSpan> goals = between_commas(tokens.first(from), "the name of a predicate", tokens[from].span);
  read_initial_states(session, tokens.subspan(from + 1), goals[0], request);
  for (const TokenSpan goal : goals)
    add_unique(request.predicates, find_predicate(*request.module, goal, state_of(request)));
  return request;
}

const Operator* read_predicate(const VerifyRequest& request, TokenSpan tokens) {
  return predicates_named(*request.module, tokens).empty() ? nullptr
                                                           : find_predicate(*request.module, tokens, state_of(request));
}

}  // namespace doppio

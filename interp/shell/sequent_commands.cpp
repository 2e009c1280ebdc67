// `sequent` and `compose`.
#include <fmt/format.h>

#include "api/temporal.h"
#include "report/sequent_text.h"
#include "shell/command.h"
#include "shell/temporal_claim.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

using namespace sequent;

// The sequents that have been proved, by name.
struct ProvedSequents {
  HashMap<Name, std::shared_ptr<const Sequent>> named;
};

std::size_t find_outside_brackets(TokenSpan tokens, std::string_view word) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (depth == 0 && tokens[i].is(word)) return i;
    depth += tokens[i].nesting();
  }
  return tokens.size();
}

std::vector<TokenSpan> split_at_commas(TokenSpan tokens) {
  std::vector<TokenSpan> parts;
  if (tokens.empty()) return parts;
  for (std::size_t comma = 0; (comma = find_outside_brackets(tokens, ",")) < tokens.size();) {
    parts.push_back(tokens.first(comma));
    tokens = tokens.subspan(comma + 1);
  }
  parts.push_back(tokens);
  return parts;
}

bool is_visible_in(const Module& module, const Module* other) {
  return module.includes(other) || (module.base() && is_visible_in(*module.base(), other));
}

class SequentReader {
 public:
  SequentReader(Sequent& sequent, const Sort* state_sort, const ProvedSequents& proved)
      : sequent_(sequent),
        proved_(proved),
        scope_(Module::open(sequent.module)),
        terms_(*scope_),
        parser_(*scope_, terms_, state_sort, sequent_.formulas) {
    for (std::size_t i = 0; i < sequent_.written_states.size(); ++i) {
      const std::string name = "S" + std::string(i, '\'');
      sequent_.written_states[i] = Expr::variable(Name("`" + name), state_sort);
      sequent.states[i] = Expr::variable(Name(name), state_sort);
      scope_->bind(Name(name), sequent_.written_states[i]);
    }
  }

  void read(TokenSpan tokens, Span where) {
    const std::size_t turnstile = find_outside_brackets(tokens, "|-");
    if (turnstile == tokens.size()) throw Error(where, "expected `PREMISES |- GOAL`");
    for (const TokenSpan premise : split_at_commas(tokens.first(turnstile)))
      sequent_.premises.push_back(formula(premise, tokens[turnstile].span));
    const TokenSpan rest = tokens.subspan(turnstile + 1);
    const std::size_t by = find_outside_brackets(rest, "by");
    sequent_.goal = formula(rest.first(by), tokens[turnstile].span);
    if (by + 1 == rest.size()) throw Error(rest[by].span, "expected the names of sequents after `by`");
    if (by < rest.size()) {
      for (const TokenSpan use : split_at_commas(rest.subspan(by + 1)))
        sequent_.lemmas.push_back(lemma(use, rest[by].span));
    }
  }

 private:
  FormulaId formula(TokenSpan written, Span where) {
    Tokens tokens(written.begin(), written.end());
    for (Token& token : tokens) {
      if (token.is("unless")) token.text = Name("W");
    }
    const TokenSpan all = tokens;
    if (all.empty() || !all[0].is("rely")) return linear(all, where);
    const std::size_t middle = find_outside_brackets(all, "guarantee");
    if (middle == all.size()) throw Error(all[0].span, "expected `rely FORMULA guarantee FORMULA`");
    const FormulaId rely = linear(all.subspan(1, middle - 1), all[0].span);
    return sequent_.formulas.release(negation(rely), linear(all.subspan(middle + 1), all[middle].span));
  }

  FormulaId linear(TokenSpan tokens, Span where) {
    const FormulaId read = parser_.formula(tokens, where);
    if (sequent_.formulas[read].is_quantified)
      throw Error(span_of(tokens), "a sequent is about runs, so it has no `A` or `E`");
    if (std::ranges::any_of(sequent_.formulas.assertions(),
                            [&](const Expr& term) { return occurs_in(parser_.state(), term); }))
      throw Error(span_of(tokens), "the states of a step are written `S`, `S'` and `S''`, with no sort");
    return read;
  }

  LemmaUse lemma(TokenSpan tokens, Span where) {
    if (tokens.empty()) throw Error(where, "the name of a sequent is missing here");
    const auto found = proved_.named.find(tokens[0].text);
    if (found == proved_.named.end())
      throw Error(tokens[0].span, fmt::format("no sequent {} has been proved", quote(tokens[0].view())));
    LemmaUse use{found->second, {}};
    if (!is_visible_in(*scope_, use.lemma->module.get()) || use.lemma->states != sequent_.states)
      throw Error(tokens[0].span, fmt::format("{} is about another module or sort", quote(tokens[0].view())));
    if (tokens.size() == 1) return use;
    if (!tokens[1].is("(") || find_closing(tokens, 1) + 1 != tokens.size())
      throw Error(span_of(tokens), "expected `NAME` or `NAME(VARIABLE := TERM, ...)`");
    for (const TokenSpan binding : split_at_commas(tokens.subspan(2, tokens.size() - 3)))
      use.values.push_back(value(*use.lemma, binding, span_of(tokens)));
    return use;
  }

  Binding value(const Sequent& lemma, TokenSpan tokens, Span where) {
    if (tokens.size() < 3 || !tokens[1].is(":=")) throw Error(where, "expected `VARIABLE := TERM`");
    Exprs variables;
    for (const Expr& assertion : lemma.formulas.assertions()) collect_variables(assertion, variables);
    const auto variable = std::ranges::find(variables, tokens[0].text, &Expr::name);
    if (variable == variables.end() || contains(lemma.states, *variable))
      throw Error(tokens[0].span, fmt::format("{} has no parameter {}", quote(lemma.name), quote(tokens[0].view())));
    const Signature& signature = scope_->signature();
    const SortId sort = signature.sort_of(*variable);
    const Expr term = scope_->expand_macros(terms_.parse(tokens.subspan(2), sort));
    const bool changes = any_subterm(term, [&](const Expr& part) {
      return contains(sequent_.written_states, part) || contains(lemma.states, part);
    });
    if (changes || !signature.sorts().leq(signature.sort_of(term), sort)) {
      throw Error(span_of(tokens.subspan(2)),
                  fmt::format("expected a term of sort {} that mentions no state", variable->sort()->name.view()));
    }
    return {*variable, term};
  }

  Sequent& sequent_;
  const ProvedSequents& proved_;
  ModulePtr scope_;
  TermParser terms_;
  temporal::FormulaParser parser_;
};

// A scope in which the three states are declared, so that they are shown without their sort.
ModulePtr scope_for_showing(const Sequent& sequent) {
  ModulePtr scope = Module::open(sequent.module);
  for (const Expr& state : sequent.states) scope->add_variable(state);
  return scope;
}

void prove_command(Session& session, Reader& reader, const Token& keyword, Sequent::Method method) {
  const std::optional<ModuleExpr> named = read_context(reader);
  Tokens tokens = reader.until_period(keyword);
  const Span span = keyword.span.through(tokens.empty() ? keyword.span : tokens.back().span);
  if (tokens.size() < 5 || !tokens[1].is("over") || !tokens[3].is(":"))
    throw Error(span, "expected `NAME over SORT : PREMISES |- GOAL`");
  auto& proved = session.state<ProvedSequents>();
  const auto sequent =
      std::make_shared<Sequent>(Sequent{std::string(tokens[0].view()), session.workspace().context(named, span)});
  sequent->method = method;
  sequent->span = span;
  sequent->revision = sequent->module->revision();
  sequent->most_nodes = temporal::take_limit(tokens).value_or(sequent->most_nodes);
  const SmallVector<const Sort*> sorts = sequent->module->find_sorts(tokens[2].view());
  if (sorts.size() != 1)
    throw Error(tokens[2].span, fmt::format("{} is not the name of one sort", quote(tokens[2].view())));
  SequentReader(*sequent, sorts[0], proved)
      .read(TokenSpan(tokens).subspan(std::min<std::size_t>(4, tokens.size())), span);

  temporal::announce_claim(session, keyword.view(), *sequent->module, sequent->name);
  const api::SequentResult result = api::prove(*sequent, session.engine());
  const ModulePtr scope = scope_for_showing(*sequent);
  if (!result.proof.tree.nodes.empty()) {
    const auto tree = std::make_shared<ProofTree>(result.proof.tree);
    session.exports["tree"] = [scope, tree] { return describe_tree(Printer(*scope), *tree); };
    session.exports["dot"] = [scope, tree, name = sequent->name] {
      return to_dot(picture_of_tree(Printer(*scope), name, *tree));
    };
  }
  sequent->theorem = result.proof.theorem;
  temporal::present(session, sequent->name, span,
                    {result.verdict, sequent->theorem, describe_proof(Printer(*scope), *sequent, result.proof)});
  if (sequent->theorem) {
    proved.named[tokens[0].text] = sequent;
  } else {
    proved.named.erase(tokens[0].text);
  }
}

void sequent_command(Session& session, Reader& reader, const Token& keyword) {
  prove_command(session, reader, keyword, Sequent::Method::Execution);
}

void compose_command(Session& session, Reader& reader, const Token& keyword) {
  prove_command(session, reader, keyword, Sequent::Method::Composition);
}

}  // namespace

std::span<const Command> sequent_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"sequent", "sequent [in MODULE :] NAME over SORT : PREMISES |- GOAL [by LEMMAS] [limit N] .",
       "Proves a temporal property of steps by symbolic execution with induction.", sequent_command},
      {"compose", "compose [in MODULE :] NAME over SORT : PREMISES |- GOAL [by LEMMAS] .",
       "Proves a rely-guarantee property from those of the parts of a system.", compose_command},
  });
  return kCommands;
}

}  // namespace doppio

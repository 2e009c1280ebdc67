#include "shell/temporal_claim.h"

#include <fmt/format.h>

#include "prove/audit/formula.h"
#include "report/html.h"
#include "shell/command.h"

namespace doppio::temporal {
namespace {

bool rewrites_kind(const Signature& signature, const RuleFairness& fairness, SortId sort) {
  return std::ranges::any_of(fairness.rules(), [&](const LabelledRule& rule) {
    return signature.sorts().same_kind(signature.sort_of(rule.axiom->lhs), sort);
  });
}

// A step may lead to a state of a larger sort.
const Sort* sort_of_states(const Signature& signature, const RuleFairness& fairness, SortId sort) {
  const SortOrder& sorts = signature.sorts();
  for (const LabelledRule& rule : fairness.rules()) {
    const SortId result = signature.sort_of(rule.axiom->rhs);
    if (sorts.same_kind(sort, result) && result != SortId::Universal && !sorts.is_error(result))
      sort = sorts.join(sort, result);
  }
  return sorts.sort(sort);
}

// Of the variables of an initial condition, the one that stands for the state.
Expr state_variable_in(const Signature& signature, const RuleFairness& fairness, const Expr& condition, Span where) {
  Exprs variables = variables_of(condition);
  if (variables.size() > 1) {
    std::erase_if(variables, [&](const Expr& variable) {
      return !rewrites_kind(signature, fairness, signature.sort_of(variable));
    });
  }
  if (variables.size() != 1) throw Error(where, "expected a state, or a condition with one variable for the state");
  return variables[0];
}

}  // namespace

ReadClaim::ReadClaim(ModulePtr context, TokenSpan tokens, Span where)
    : Claim(std::move(context), where), text(text_of(tokens)), terms(*module) {
  if (fairness.rules().empty()) {
    throw Error(where, fmt::format("{} has no transition rules", quote(module->title)),
                "`verify` proves the invariants of an observational transition system");
  }
  const std::size_t turnstile = find_outside_parentheses(tokens, "|=");
  if (turnstile == tokens.size() || turnstile == 0) throw Error(where, "expected `START |= FORMULA`");
  const TokenSpan left = tokens.first(turnstile);
  const Signature& signature = module->signature();
  const SortOrder& sorts = signature.sorts();
  std::vector<const Operator*> predicates = predicates_named(*module, left);
  if (predicates.size() > 1) {
    std::erase_if(predicates,
                  [&](const Operator* op) { return !rewrites_kind(signature, fairness, sorts.id(op->arguments[0])); });
  }
  const Expr term = predicates.size() == 1
                        ? Expr::application(predicates[0], {Expr::variable(Name("S"), predicates[0]->arguments[0])})
                        : module->expand_macros(terms.parse(left));
  const bool is_condition = signature.is_boolean(term) && !term.is_ground();
  const Expr example = is_condition ? state_variable_in(signature, fairness, term, span_of(left)) : term;
  if (sorts.is_error(signature.sort_of(example))) throw Error(span_of(left), "this state is not well sorted");
  parser.emplace(*module, terms, sort_of_states(signature, fairness, signature.sort_of(example)), formulas);
  state = parser->state();
  if (is_condition) {
    initial_condition = parser->about_state(term, span_of(left));
  } else {
    start = term;
  }
  formula = parser->formula(tokens.subspan(turnstile + 1), tokens[turnstile].span);
  meaning = fmt::format("{} {}", audit::spelling_of(term), index_of(formula));
  for (const Expr& assertion : formulas.assertions()) meaning += audit::spelling_of(assertion);
  for (std::size_t index = 0; index < formulas.size(); ++index) {
    const FormulaNode& node = formulas[static_cast<FormulaId>(index)];
    meaning += fmt::format(" {} {} {} {}", index_of(node.connective), index_of(node.left), index_of(node.right),
                           node.assertion);
  }
}

std::optional<std::size_t> take_limit(Tokens& tokens) {
  if (tokens.size() < 2 || !tokens[tokens.size() - 2].is("limit")) return std::nullopt;
  const std::optional<std::size_t> limit = read_natural(tokens.back().view());
  if (limit) tokens.resize(tokens.size() - 2);
  return limit;
}

void announce_claim(Session& session, std::string_view verb, const Module& module, const std::string& text) {
  session.console().line(fmt::format("-- {} in {} : {}", verb, module.title, text));
  session.exports.clear();
}

void present(Session& session, const std::string& text, Span span, Presentation shown) {
  session.console().write(shown.detail);
  for (const std::string& trusted : shown.trusted) session.console().line("taken on trust: " + trusted);
  const bool is_drawn = shown.picture && !shown.picture->nodes.empty();
  if (shown.picture) {
    session.exports["dot"] = [picture = std::move(*shown.picture)] {
      if (picture.nodes.empty()) throw Error({}, "the last result has too many states to draw");
      return to_dot(picture);
    };
  }
  const auto dot = is_drawn ? session.exports["dot"] : nullptr;
  const auto exhibits = [paths = std::move(shown.paths), dot] {
    exhibit::Exhibits all = paths;
    if (dot) all.emplace_back(exhibit::Drawing{"The graph", dot()});
    return all;
  };
  session.conclude({span, text, shown.verdict, shown.trusted, shown.detail, exhibits,
                    shown.theorem ? shown.theorem->provisos() : std::vector<SideCondition>(),
                    std::move(shown.subject)});
}

void offer_search_picture(Session& session) {
  const SearchGraph* graph = session.searcher().last_graph();
  if (!graph) return;
  session.exports.clear();
  session.exports["dot"] = [&session] {
    const SearchGraph* last = session.searcher().last_graph();
    if (!last || !session.last_module || session.last_module->revision() != session.last_revision)
      throw Error({}, "the last reduction made no search");
    if (last->arcs.size() > SearchGraph::kMostArcs)
      throw Error({}, fmt::format("only a graph of at most {} arcs can be drawn", SearchGraph::kMostArcs));
    return to_dot(picture_of_search(Printer(*session.last_module), session.searcher(), *last));
  };
  session.exports["html"] = [dot = session.exports["dot"]] {
    return page_of(exhibit::Drawing{std::string(kSearchCaption), dot()});
  };
}

}  // namespace doppio::temporal

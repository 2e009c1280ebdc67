#include "shell/diagram_reader.h"

#include <fmt/format.h>

#include <array>

namespace doppio::temporal {
namespace {

constexpr auto kKeywords =
    std::to_array<std::string_view>({"claim", "use", "node", "terminal", "initial", "single", "double", "solid", "rank",
                                     "accept", "split", "drop", "fair", "refine"});

// `BEFORE : AFTER`. The colon may end the word before it.
std::pair<Tokens, Tokens> at_colon(const Clause& clause, std::string_view form) {
  const Tokens& tokens = clause.tokens;
  const auto colon = std::ranges::find_if(tokens, [](const Token& token) { return token.view().ends_with(':'); });
  if (colon == tokens.end()) throw Error(clause.span(), fmt::format("expected `{} {} .`", clause.keyword.view(), form));
  Tokens before(tokens.begin(), colon);
  if (!colon->is(":")) before.push_back(colon->prefix(colon->view().size() - 1));
  return {std::move(before), Tokens(colon + 1, tokens.end())};
}

std::vector<TokenSpan> at_commas(TokenSpan tokens) {
  std::vector<TokenSpan> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += tokens[i].nesting();
    if (depth != 0 || !tokens[i].is(",")) continue;
    parts.push_back(tokens.subspan(start, i - start));
    start = i + 1;
  }
  parts.push_back(tokens.subspan(start));
  return parts;
}

[[noreturn]] void reject(const Clause& clause) {
  throw Error(clause.keyword.span, fmt::format("this kind of diagram has no {}", quote(clause.keyword.view())));
}

}  // namespace

std::vector<Clause> read_clauses(Reader& reader) {
  std::vector<Clause> clauses;
  while (!reader.accept("}")) {
    budget::poll();
    const Token keyword = reader.peek();
    if (keyword.at_end()) reader.fail_expecting("`}` at the end of the diagram");
    reader.next();
    if (!contains(kKeywords, keyword.view())) {
      throw Error(keyword.span,
                  fmt::format("expected a clause of a diagram, or `}}`, but found {}", quote(keyword.view())),
                  suggest_spelling(keyword.view(), kKeywords));
    }
    clauses.push_back({keyword, reader.until_period(keyword)});
    if (keyword.is("node") && reader.accept("{")) clauses.back().inner = read_clauses(reader);
  }
  return clauses;
}

void DiagramReader::name_node(const Token& name) {
  if (name.is_punctuation() || name.is("=>")) throw Error(name.span, "expected the name of a node");
  if (contains(names_, name.view()))
    throw Error(name.span, fmt::format("there is already a node {}", quote(name.view())));
  names_.push_back(name.view());
}

std::vector<std::size_t> DiagramReader::nodes(TokenSpan names, const Clause& clause) const {
  std::vector<std::size_t> found;
  for (const Token& name : names) {
    if (name.is(",")) continue;
    const auto known = std::ranges::find(names_, name.view());
    if (known == names_.end())
      throw Error(name.span, fmt::format("there is no node {}", quote(name.view())),
                  suggest_spelling(name.view(), names_));
    found.push_back(static_cast<std::size_t>(known - names_.begin()));
  }
  if (found.empty()) throw Error(clause.span(), "the name of a node is missing here");
  return found;
}

Expr DiagramReader::term(TokenSpan tokens, Span where) {
  if (tokens.empty()) throw Error(where, "a term is missing here");
  return claim_.parser->about_state(claim_.module->expand_macros(claim_.terms.parse(tokens)), span_of(tokens));
}

Expr DiagramReader::assertion(TokenSpan tokens, Span where) {
  const FormulaId formula = claim_.parser->formula(tokens, where);
  if (claim_.formulas[formula].is_temporal || claim_.formulas[formula].is_quantified)
    throw Error(span_of(tokens), "expected an assertion about one state, with no temporal operator");
  return Logic(*claim_.module).as_term(claim_.formulas, formula);
}

RankTuple DiagramReader::rank(TokenSpan tokens, Span where) {
  RankTuple tuple;
  for (const TokenSpan part : at_commas(tokens)) {
    tuple.push_back({term(part, where)});
    if (!Logic(*claim_.module).is_number(tuple.back().plus))
      throw Error(span_of(part), "a rank is a number of the built-in sort Nat or Int");
  }
  return tuple;
}

EdgeLabel DiagramReader::label(const Token& name, TokenSpan process, bool must_be_fair) {
  std::vector<std::string_view> known;
  for (const LabelledRule& rule : claim_.fairness.rules())
    known.insert(known.end(), rule.names.begin(), rule.names.end());
  const std::string shown = quote(name.view());
  if (!contains(known, name.view()))
    throw Error(name.span, fmt::format("no rule is labelled {}", shown), suggest_spelling(name.view(), known));
  EdgeLabel label{name.text.str(), {}, {}, name.span};
  if (!must_be_fair && process.empty()) return label;
  const std::vector<FairLabel>& fair = claim_.fairness.labels();
  const auto index = static_cast<std::size_t>(std::ranges::find(fair, label.name, &FairLabel::name) - fair.begin());
  if (index == fair.size()) {
    throw Error(name.span, fmt::format("{} is neither just nor compassionate", shown),
                fmt::format("mark the rule, as in `[{} :just]`", label.name));
  }
  for (const TokenSpan part : process.empty() ? std::vector<TokenSpan>() : at_commas(process))
    label.process.push_back(term(part, name.span));
  if (label.process.size() != fair[index].arity) {
    throw Error(name.span,
                fmt::format("{} is fair for each choice of {} value{}, but {} given here", shown, fair[index].arity,
                            fair[index].arity == 1 ? "" : "s",
                            label.process.size() == 1 ? "1 is" : fmt::format("{} are", label.process.size())));
  }
  const Signature& signature = claim_.module->signature();
  for (const LabelledRule& rule : claim_.fairness.rules()) {
    for (const LabelledRule::Share& share : rule.shares) {
      const auto is_alike = [&](const Expr& a, const Expr& b) {
        return signature.sorts().same_kind(signature.sort_of(a), signature.sort_of(b));
      };
      if (share.label == index && !std::ranges::equal(share.process, label.process, is_alike))
        throw Error(span_of(process), fmt::format("this is not of the sort that {} is fair for", shown));
    }
  }
  label.demand = Demand{index, label.process};
  add_unique(demands, *label.demand);
  return label;
}

std::vector<EdgeLabel> DiagramReader::take_labels(Tokens& tokens, bool must_be_fair) {
  std::vector<EdgeLabel> labels;
  if (tokens.empty() || !tokens[0].is("[")) return labels;
  const std::size_t close = find_closing(tokens, 0);
  if (close + 1 >= tokens.size() || !tokens[close + 1].is(":") || close == 1)
    throw Error(tokens[0].span, "expected `[LABELS]: ` here");
  for (std::size_t at = 1; at < close; ++at) {
    if (tokens[at].is(",")) continue;
    const std::size_t end = tokens[at + 1].is("(") ? std::min(find_closing(tokens, at + 1), close) : at;
    labels.push_back(
        label(tokens[at], end == at ? TokenSpan() : TokenSpan(tokens).subspan(at + 2, end - at - 2), must_be_fair));
    at = end;
  }
  tokens.erase(tokens.begin(), tokens.begin() + static_cast<std::ptrdiff_t>(close + 2));
  return labels;
}

DiagramReader::Arrow DiagramReader::arrow(const Clause& clause, bool must_be_fair) {
  Tokens tokens = clause.tokens;
  std::vector<EdgeLabel> labels = take_labels(tokens, must_be_fair);
  const std::size_t middle = find_outside_parentheses(tokens, "=>");
  if (middle == tokens.size())
    throw Error(clause.span(), fmt::format("expected `{} [LABELS]: NODES => NODES .`", clause.keyword.view()));
  return {std::move(labels), nodes(TokenSpan(tokens).first(middle), clause),
          nodes(TokenSpan(tokens).subspan(middle + 1), clause)};
}

void DiagramReader::add_nodes(std::span<const Clause> clauses, std::optional<std::size_t> compound, Diagram& diagram) {
  budget::poll();
  for (const Clause& clause : clauses) {
    if (!clause.keyword.is("node") && !clause.keyword.is("terminal")) continue;
    const auto [name, body] = at_colon(clause, "NAME : ASSERTION");
    if (name.size() != 1) throw Error(clause.span(), "expected one name before the colon");
    name_node(name[0]);
    diagram.nodes.push_back({name[0].text.str(), name[0].span, assertion(body, clause.span()), compound,
                             clause.inner.has_value(), clause.keyword.is("terminal")});
    if (!clause.inner) continue;
    const std::size_t index = diagram.nodes.size() - 1;
    add_nodes(*clause.inner, index, diagram);
    if (diagram.nodes.size() == index + 1) throw Error(name[0].span, "this compound node has no nodes in it");
  }
}

void DiagramReader::add_details(std::span<const Clause> clauses, DiagramKind kind, Diagram& diagram) {
  budget::poll();
  const bool is_general = kind == DiagramKind::Generalised || kind == DiagramKind::Modular;
  const auto leaves = [&](const std::vector<std::size_t>& named) {
    std::vector<std::size_t> found;
    for (const std::size_t node : named) std::ranges::copy(diagram.leaves(node), std::back_inserter(found));
    return found;
  };
  for (const Clause& clause : clauses) {
    const std::string_view word = clause.keyword.view();
    if (is_one_of(word, {"single", "double", "solid"})) {
      const Diagram::Line line = word == "single"   ? Diagram::Line::Single
                                 : word == "double" ? Diagram::Line::Double
                                                    : Diagram::Line::Solid;
      const Arrow given = arrow(clause, line != Diagram::Line::Single);
      std::vector<std::optional<EdgeLabel>> labels(given.labels.begin(), given.labels.end());
      if (labels.empty()) labels.emplace_back();
      for (const std::size_t from : leaves(given.sources)) {
        for (const std::size_t to : leaves(given.targets)) {
          for (const std::optional<EdgeLabel>& label : labels)
            diagram.edges.push_back({line, label, from, to, clause.span()});
        }
      }
    } else if (word == "rank" && (is_general || kind == DiagramKind::Rank)) {
      const auto [names, terms] = at_colon(clause, "NODES : TERMS");
      const RankTuple tuple = rank(terms, clause.span());
      for (const std::size_t node : names.empty() ? diagram.leaves() : leaves(nodes(names, clause))) {
        if (!std::exchange(diagram.nodes[node].rank, tuple).empty())
          throw Error(clause.span(), fmt::format("{} has a rank already", quote(diagram.nodes[node].name)));
      }
    } else if (word == "initial" && is_general) {
      for (const std::size_t node : leaves(nodes(clause.tokens, clause))) diagram.nodes[node].is_initial = true;
    } else if (word == "accept" && is_general) {
      diagram.acceptances.push_back({leaves(nodes(clause.tokens, clause)), clause.span()});
    } else if (word == "node") {
      if (clause.inner) add_details(*clause.inner, kind, diagram);
    } else if (word != "claim" && !(word == "terminal" && !is_general) &&
               !(word == "use" && kind == DiagramKind::Modular)) {
      reject(clause);
    }
  }
}

Diagram DiagramReader::diagram(std::string name, DiagramKind kind, std::span<const Clause> clauses) {
  Diagram diagram{std::move(name)};
  names_.clear();
  add_nodes(clauses, std::nullopt, diagram);
  add_details(clauses, kind, diagram);
  return diagram;
}

RefinementStep DiagramReader::split(const Clause& clause) {
  constexpr std::string_view kForm = "NODE => PARTS : ASSERTIONS";
  const auto [names, body] = at_colon(clause, kForm);
  if (names.size() < 4 || !names[1].is("=>")) throw Error(clause.span(), fmt::format("expected `split {} .`", kForm));
  RefinementStep step{RefinementStep::Kind::Split, nodes(TokenSpan(names).first(1), clause)};
  for (const TokenSpan part : at_commas(body)) step.conditions.push_back(assertion(part, clause.span()));
  for (const Token& name : TokenSpan(names).subspan(2)) {
    name_node(name);
    step.names.push_back(name.text.str());
  }
  if (step.names.size() != step.conditions.size() + 1)
    throw Error(clause.span(), "a split has one part for each assertion, and a last one for the rest");
  return step;
}

std::vector<RefinementStep> DiagramReader::steps(std::span<const Clause> clauses) {
  using Kind = RefinementStep::Kind;
  names_ = {"all"};
  std::vector<RefinementStep> steps;
  std::vector<std::size_t> already_split;
  for (const Clause& clause : clauses) {
    const std::string_view word = clause.keyword.view();
    if (word == "claim") continue;
    if (!steps.empty() && steps.back().kind == Kind::Refine)
      throw Error(clause.keyword.span, "no step can follow `refine`");
    if (word == "split") {
      const std::size_t whole = steps.emplace_back(split(clause)).sources[0];
      if (contains(already_split, whole)) throw Error(clause.tokens[0].span, "this node has been split already");
      already_split.push_back(whole);
    } else if (word == "drop") {
      const Arrow given = arrow(clause, false);
      steps.push_back({.kind = Kind::Drop, .sources = given.sources, .targets = given.targets, .labels = given.labels});
    } else if (word == "fair") {
      Tokens tokens = clause.tokens;
      const std::vector<EdgeLabel> labels = take_labels(tokens, true);
      if (labels.empty()) throw Error(clause.span(), "expected `fair [LABELS]: NODES .`");
      steps.push_back({.kind = Kind::Fair, .sources = nodes(tokens, clause), .labels = labels});
    } else if (word == "rank") {
      const auto [names, terms] = at_colon(clause, ": TERMS");
      if (!names.empty()) throw Error(span_of(names), "in a fairness diagram, a rank is for all nodes");
      steps.push_back({.kind = Kind::Rank, .rank = rank(terms, clause.span())});
    } else if (word == "refine") {
      if (!clause.tokens.empty()) throw Error(span_of(clause.tokens), "expected a period after `refine`");
      steps.push_back({Kind::Refine});
    } else {
      reject(clause);
    }
  }
  return steps;
}

}  // namespace doppio::temporal

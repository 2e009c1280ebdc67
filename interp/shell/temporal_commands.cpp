// `modelcheck` and `diagram`.
#include <fmt/format.h>

#include "api/temporal.h"
#include "report/deduction_text.h"
#include "report/temporal_text.h"
#include "shell/command.h"
#include "shell/diagram_reader.h"
#include "shell/instance_commands.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

using namespace temporal;

Presentation presentation_of(const ReadClaim& claim, const api::TemporalResult& result) {
  Presentation shown{result.verdict, result.theorem, describe_result(claim, result), describe_trust(claim, result)};
  shown.subject.module = claim.module;
  shown.subject.path_formula = claim.meaning;
  if (result.deduction) {
    shown.picture = picture_of_deduction(claim.text, *result.deduction);
    if (const std::optional<Refutation>& refutation = result.deduction->refutation)
      shown.paths = exhibits_of_traces(Printer(*refutation->module), refutation->formulas, refutation->result);
  } else if (result.search) {
    const Printer printer(*claim.module);
    shown.picture = picture_of_check(printer, claim.text, result.search->result);
    shown.paths = exhibits_of_traces(printer, claim.formulas, result.search->result);
  }
  return shown;
}

void modelcheck(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  Tokens tokens = reader.until_period(keyword);
  const Span span = keyword.span.through(tokens.empty() ? keyword.span : tokens.back().span);
  const std::optional<std::size_t> limit = take_limit(tokens);
  const ModulePtr module = session.workspace().context(named, span);
  if (logic::rules_of(*module).empty()) return modelcheck_instance(session, module, tokens, limit, span);
  ReadClaim claim(module, tokens, span);
  announce_claim(session, "modelcheck", *claim.module, claim.text);
  const api::TemporalResult result = api::modelcheck(claim, limit, session.engine(), session.state<Knowledge>());
  present(session, claim.text, span, presentation_of(claim, result));
}

struct DiagramText {
  DiagramKind kind;
  Token name;
  std::vector<Clause> clauses;
  std::vector<std::shared_ptr<const DiagramText>> used{};  // With those that they use.

  [[nodiscard]] const Clause& claim() const {
    const auto is_claim = [](const Clause& clause) { return clause.keyword.is("claim"); };
    if (clauses.empty() || !is_claim(clauses[0]) || std::ranges::count_if(clauses, is_claim) != 1)
      throw Error(name.span, "a diagram starts with its one `claim START |= FORMULA .`");
    return clauses[0];
  }
};

struct DeclaredDiagrams {
  HashMap<Name, std::shared_ptr<const DiagramText>> by_name;
};

DiagramKind read_kind(Reader& reader) {
  static constexpr auto kKinds =
      std::to_array<std::string_view>({"invariance", "chain", "rank", "generalised", "modular", "fairness"});
  if (reader.accept("generalized")) return DiagramKind::Generalised;
  for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
    if (reader.accept(kKinds[kind])) return static_cast<DiagramKind>(kind);
  }
  reader.fail_expecting("`invariance`, `chain`, `rank`, `generalised`, `modular` or `fairness`");
}

void find_used(const DeclaredDiagrams& declared, DiagramText& text) {
  for (const Clause& clause : text.clauses) {
    for (const Token& name : clause.keyword.is("use") ? clause.tokens : Tokens()) {
      if (name.is(",")) continue;
      const auto found = declared.by_name.find(name.text);
      if (found == declared.by_name.end())
        throw Error(name.span, fmt::format("there is no diagram {}", quote(name.view())));
      const DiagramText& part = *found->second;
      if (part.kind != DiagramKind::Generalised && part.kind != DiagramKind::Modular &&
          part.kind != DiagramKind::Invariance)
        throw Error(name.span, "only invariance, generalised and modular diagrams can be combined");
      for (const auto& inner : part.used) add_unique(text.used, inner);
      add_unique(text.used, found->second);
    }
  }
}

// A variable that the module declares is a parameter of a diagram like one that is declared on the spot. Unless it is
// kept apart from those of the rules, a rank that mentions it would mean something else on each step.
void collect_parameters(const Exprs& assertions, const RankTuple& rank, Exprs& parameters) {
  for (const Expr& assertion : assertions) collect_free_variables(assertion, parameters);
  for (const RankTerm& term : rank) collect_free_variables(term.plus, parameters);
}

api::DiagramRequest read_steps(ReadClaim& claim, const DiagramText& text) {
  DiagramReader reader(claim);
  api::DiagramRequest request{.kind = text.kind, .steps = reader.steps(text.clauses)};
  request.demands = reader.demands;
  request.parameters = claim.terms.locals();
  for (const RefinementStep& step : request.steps) collect_parameters(step.conditions, step.rank, request.parameters);
  return request;
}

// The diagrams that a modular one uses are checked again, for its start states and its module.
api::DiagramRequest read_graphs(ReadClaim& claim, const DiagramText& text) {
  api::DiagramRequest request{text.kind};
  const auto add = [&](ReadClaim& own, const DiagramText& part) {
    DiagramReader reader(own);
    Diagram diagram =
        reader.diagram(part.name.text.str(), &part == &text ? text.kind : DiagramKind::Modular, part.clauses);
    if (diagram.nodes.empty() && !part.used.empty()) return;
    check_form(claim, text.kind, diagram, part.name.span);
    for (const Demand& demand : reader.demands) add_unique(request.demands, demand);
    for (const Expr& variable : own.terms.locals()) add_unique(request.parameters, variable);
    for (const Diagram::Node& node : diagram.nodes) collect_parameters({node.assertion}, node.rank, request.parameters);
    request.diagrams.push_back(std::move(diagram));
  };
  for (const auto& part : text.used) {
    ReadClaim own(claim.module, part->claim().tokens, part->name.span);
    if (own.state != claim.state)
      throw Error(text.name.span, fmt::format("{} is about another sort of states", quote(part->name.view())));
    add(own, *part);
  }
  add(claim, text);
  return request;
}

void diagram(Session& session, Reader& reader, const Token& keyword) {
  const DiagramKind kind = read_kind(reader);
  const Token name = reader.word("the name of the diagram");
  const std::optional<ModuleExpr> named = reader.accept("in") ? std::optional(read_module_expr(reader)) : std::nullopt;
  reader.expect("{", "before the clauses of the diagram");
  const auto text = std::make_shared<DiagramText>(DiagramText{kind, name, read_clauses(reader)});
  DeclaredDiagrams& declared = session.state<DeclaredDiagrams>();
  find_used(declared, *text);
  const Span span = keyword.span.through(name.span);
  ReadClaim claim(session.workspace().context(named, span), text->claim().tokens, span);
  if (!claim.linear_formula())
    throw Error(text->claim().span(), "a diagram proves a linear formula, with no `E` and no inner `A`");
  const api::DiagramRequest request = (kind == DiagramKind::Fairness ? read_steps : read_graphs)(claim, *text);
  announce_claim(session, "diagram " + name.text.str(), *claim.module, claim.text);
  Presentation shown =
      presentation_of(claim, api::diagram(claim, request, session.engine(), session.state<Knowledge>()));
  shown.subject.is_by_hand = true;
  if (kind != DiagramKind::Fairness) shown.picture = picture_of_diagrams(*claim.module, claim.text, request.diagrams);
  present(session, claim.text, span, std::move(shown));
  declared.by_name[name.text] = text;
}

}  // namespace

std::span<const Command> temporal_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"modelcheck", "modelcheck [in MODULE :] START [with SORT N, ...] [fair] |= FORMULA [limit N] .",
       "Checks a formula of CTL* on the fair paths from a state, or a linear one from many.", modelcheck},
      {"diagram", "diagram KIND NAME [in MODULE] { claim START |= FORMULA . CLAUSES }",
       "Proves a linear temporal formula by a verification diagram.", diagram},
  });
  return kCommands;
}

}  // namespace doppio

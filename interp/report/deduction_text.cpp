#include "report/deduction_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/condition_text.h"
#include "report/proof_printer.h"
#include "report/proof_text.h"
#include "report/temporal_text.h"
#include "support/diagnostic.h"

namespace doppio::temporal {
namespace {

using Kind = FailedCondition::Kind;

std::string describe_step(ProofPrinter& printer, const StepName& step) {
  std::vector<std::string> values;
  for (const Expr& value : step.process) values.push_back(printer.term(value));
  return describe_label(step.label, values);
}

std::string describe_region(ProofPrinter& printer, const Region& region) {
  std::vector<std::string> constraints;
  for (const Expr& constraint : region.constraints)
    constraints.push_back(region.constraints.size() > 1 ? printer.operand(constraint) : printer.term(constraint));
  if (constraints.empty()) return printer.term(region.shape);
  const std::string shape = region.shape.is_variable() ? "" : printer.term(region.shape) + " if ";
  return fmt::format("{}{}", shape, fmt::join(constraints, " and "));
}

std::string title_of(ProofPrinter& printer, const FailedCondition& failure) {
  const std::string step = "[" + describe_step(printer, failure.step) + "]";
  const std::string assertion = failure.assertion ? quote(printer.term(failure.assertion)) : "";
  switch (failure.kind) {
    case Kind::Start:
      return fmt::format("{} has a node for every {}", failure.node,
                         failure.assertion ? "state with " + assertion : "start state");
    case Kind::Assertion: return fmt::format("node {} implies {}", failure.node, assertion);
    case Kind::Step: return fmt::format("from node {}, {} goes where the diagram says", failure.node, step);
    case Kind::Enabled: return fmt::format("in node {}, {} is enabled", failure.node, step);
    case Kind::Drop: return fmt::format("from node {}, {} never leads to {}", failure.node, step, failure.target);
    case Kind::RankRises:
      return fmt::format("from node {} to {}, {} does not raise the rank", failure.node, failure.target, step);
    default: return fmt::format("from node {} to {}, {} lowers the rank", failure.node, failure.target, step);
  }
}

std::string suggestion_for(ProofPrinter& printer, const FailedCondition& failure) {
  if (failure.kind != Kind::Start && failure.kind != Kind::Step) return "";
  if (failure.reached.empty()) return "  that state is in no node: one is missing, or an invariant that rules it out\n";
  const std::string step = describe_step(printer, failure.step);
  if (failure.kind == Kind::Start) return fmt::format("  perhaps this is missing: initial {} .\n", failure.reached[0]);
  return fmt::format("  perhaps this is missing: {} [{}]: {} => {} .\n", failure.edge_keyword, step,
                     failure.node.substr(failure.node.rfind('.') + 1), failure.reached[0]);
}

std::string describe_failure(const Module& module, const FailedCondition& failure) {
  constexpr std::size_t kMostOpenCases = 3;
  ProofPrinter printer(module);
  const Answer& answer = failure.answer;
  std::string text = fmt::format("{}: {}\n", failure.before ? "false" : "not proved", title_of(printer, failure));
  if (!failure.before) {
    for (const Case& open : std::span(answer.open_cases).first(std::min(answer.open_cases.size(), kMostOpenCases)))
      text += fmt::format("  open case: {}\n", describe_case(module, open));
    return text + describe_reasons(module, answer.reasons);
  }
  const bool is_step = failure.kind == Kind::Step || failure.kind >= Kind::Drop;
  text += fmt::format("  {} {}\n", is_step ? "before" : "in", printer.term(failure.before));
  if (is_step) text += fmt::format("  after  {}\n", printer.term(failure.after));
  if (!failure.values.empty()) text += fmt::format("  where {}\n", describe_case(module, failure.values));
  return text + suggestion_for(printer, failure);
}

std::string describe_path(ProofPrinter& printer, const Sketch& path) {
  std::string text;
  for (std::size_t i = 0; i < path.nodes.size(); ++i) {
    text += fmt::format("  {:>3}  {}: {}\n", i, path.nodes[i].name, describe_region(printer, path.nodes[i].region));
    if (i == path.edges.size()) break;
    const Sketch::Edge& edge = path.edges[i];
    text += fmt::format("       [{}]{}\n", describe_step(printer, edge.step),
                        edge.to <= i ? fmt::format(" back to {}, for ever", edge.to) : "");
  }
  return text;
}

std::string describe_effort(const Deduction& deduction) {
  std::vector<std::string> parts;
  const auto add = [&](std::size_t count, std::string_view noun) {
    parts.push_back(fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"));
  };
  if (!deduction.graph.nodes.empty()) add(deduction.graph.nodes.size(), "node");
  if (deduction.splits) add(*deduction.splits, "automatic split");
  if (deduction.conditions) add(*deduction.conditions, "condition");
  return parts.empty() ? "" : fmt::format("{}\n", fmt::join(parts, ", "));
}

ReasonText describe_impasse(const Impasse& impasse) {
  constexpr const char* kRuleOut = "rule it out with a helpful edge, a rank or a stronger node, or mark a rule as fair";
  const std::string subject = quote(impasse.subject);
  switch (impasse.kind) {
    case Impasse::Kind::UnrunnableRule:
      return {fmt::format("the rule {} cannot be run, so its steps are not known", subject),
              "take `:nonexec` away, and bind each variable in its left side or with `:=`"};
    case Impasse::Kind::StepsAreActions:
      return {fmt::format("no rule applies to these states, whose steps are actions such as {}", subject),
              "prove an invariant with `verify`, or write the steps as `trans` rules"};
    case Impasse::Kind::BranchingFormula:
      return {"a formula with `E`, or with an inner `A`, can be checked only from one known state",
              "start from a term with no variables, or state a linear formula"};
    case Impasse::Kind::NoStartState:
      return {"no state satisfies the initial condition, so no fair path leaves one", "correct the initial condition"};
    case Impasse::Kind::SplitLimit:
      return {"stopped at the limit of splits, with this fair path left",
              "raise it with `limit N`, or first prove an invariant that rules the path out"};
    case Impasse::Kind::UndecidedPath:
      return {"this fair path can neither be ruled out nor be shown to be real",
              "first prove an invariant that rules it out, or give a rank in a `diagram`"};
    case Impasse::Kind::NoTerminalNode:
      return {"this fair path of the diagram never reaches a terminal node", kRuleOut};
    case Impasse::Kind::NotAccepted:
      return {fmt::format("this fair path of the diagram is not accepted by {}", subject), kRuleOut};
    default: return {"the formula may fail on this fair path of the diagram", kRuleOut};
  }
}

std::string describe_deduction(const Deduction& deduction) {
  constexpr std::size_t kMostFailures = 5;
  ProofPrinter printer(*deduction.module);
  std::string text = describe_effort(deduction);
  const std::size_t shown = std::min(deduction.failures.size(), kMostFailures);
  for (std::size_t i = 0; i < shown; ++i) text += describe_failure(*deduction.module, deduction.failures[i]);
  if (shown < deduction.failures.size()) text += fmt::format("and {} more\n", deduction.failures.size() - shown);
  if (const std::optional<Refutation>& refutation = deduction.refutation) {
    if (!refutation->values.empty()) text += "with " + describe_case(*refutation->module, refutation->values) + "\n";
    return text + describe_traces(Printer(*refutation->module), refutation->formulas, refutation->result);
  }
  if (deduction.path && !deduction.real_start) text += "a fair path is left:\n";
  if (deduction.real_start) {
    text += fmt::format("counterexample: from {}, a fair path along these nodes, whose every state can take the step\n",
                        printer.term(deduction.real_start));
  }
  if (deduction.path) text += describe_path(printer, *deduction.path);
  if (!deduction.used.empty()) text += fmt::format("using {}\n", fmt::join(deduction.used, ", "));
  if (deduction.impasse) text += reason_lines(describe_impasse(*deduction.impasse));
  return text + describe_reasons(*deduction.module, deduction.reasons);
}

// What the search found, unless a deduction has taken over.
std::string describe_search(const Claim& claim, const ExplicitCheck& search, bool is_final) {
  const Printer printer(*claim.module);
  if (is_final)
    return describe_check(printer, claim.formulas, search.result) + describe_reasons(*claim.module, search.reasons);
  return describe_obstacle(printer, *search.result.obstacle).what + "; going on by deduction\n";
}

}  // namespace

std::string describe_result(const Claim& claim, const api::TemporalResult& result) {
  std::string text;
  if (result.search) text += describe_search(claim, *result.search, !result.deduction);
  if (result.deduction) text += describe_deduction(*result.deduction);
  if (result.impasse) text += reason_lines(describe_impasse(*result.impasse));
  return text + describe_reasons(*claim.module, result.reasons);
}

std::vector<std::string> describe_trust(const Claim& claim, const api::TemporalResult& result) {
  std::vector<std::string> trusted;
  if (!result.search) return trusted;
  for (const Sort* sort : result.search->taken_as_free) {
    const std::string place = location_of(sort->span);
    trusted.push_back(fmt::format("different terms of the loose sort {} are different values{}",
                                  quote(Printer(*claim.module).sort(sort)), place.empty() ? "" : " (" + place + ")"));
  }
  return trusted;
}

Picture picture_of_deduction(std::string title, const Deduction& deduction) {
  if (deduction.refutation)
    return picture_of_check(Printer(*deduction.refutation->module), std::move(title), deduction.refutation->result);
  ProofPrinter printer(*deduction.module);
  Picture picture{std::move(title)};
  for (const Sketch::Node& node : deduction.graph.nodes) {
    const bool is_on_path =
        deduction.path && std::ranges::count(deduction.path->nodes, node.name, &Sketch::Node::name) > 0;
    picture.nodes.push_back({node.name + "\n" + describe_region(printer, node.region), node.is_initial, is_on_path});
  }
  for (const Sketch::Edge& edge : deduction.graph.edges)
    picture.edges.push_back({edge.from, edge.to, describe_step(printer, edge.step)});
  return picture;
}

Picture picture_of_diagrams(const Module& module, std::string title, std::span<const Diagram> diagrams) {
  ProofPrinter printer(module);
  Picture picture{std::move(title)};
  for (const Diagram& diagram : diagrams) {
    const std::size_t frame = picture.groups.size();
    picture.groups.push_back({diagram.name});
    std::vector<std::size_t> places;  // Among the nodes or the groups.
    for (const Diagram::Node& node : diagram.nodes) {
      std::string label = node.name + "\n" + printer.term(node.assertion);
      for (const RankTerm& term : node.rank) label += "\nrank " + printer.term(term.plus);
      const std::size_t group = node.compound ? places[*node.compound] : frame;
      places.push_back(node.is_compound ? picture.groups.size() : picture.nodes.size());
      if (node.is_compound) {
        picture.groups.push_back({label, group});
      } else {
        picture.nodes.push_back({label, node.is_initial, node.is_terminal, group});
      }
    }
    for (const Diagram::Edge& edge : diagram.edges) {
      const Picture::Line line = edge.line == Diagram::Line::Single   ? Picture::Line::Single
                                 : edge.line == Diagram::Line::Double ? Picture::Line::Double
                                                                      : Picture::Line::Solid;
      picture.edges.push_back(
          {places[edge.from], places[edge.to],
           edge.label ? describe_step(printer, StepName{edge.label->name, edge.label->process}) : "", line});
    }
  }
  return picture;
}

}  // namespace doppio::temporal

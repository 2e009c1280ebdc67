#include "report/temporal_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/reduction_text.h"
#include "support/diagnostic.h"

namespace doppio::temporal {
namespace {

std::string write_formula(const Printer& printer, const Formulas& formulas, FormulaId formula, bool is_operand) {
  budget::poll();
  const FormulaNode& node = formulas[formula];
  const auto part = [&](FormulaId id) { return write_formula(printer, formulas, id, true); };
  const auto infix = [&](std::string_view word) {
    const std::string text = fmt::format("{} {} {}", part(node.left), word, part(node.right));
    return is_operand ? "(" + text + ")" : text;
  };
  switch (node.connective) {
    case Connective::True: return "true";
    case Connective::False: return "false";
    case Connective::Holds: return printer.operand(formulas.assertions()[node.assertion]);
    case Connective::Fails: return "~ " + part(negation(formula));
    case Connective::Exists: return "E[ " + describe_formula(printer, formulas, node.left) + " ]";
    case Connective::All: return "A[ " + describe_formula(printer, formulas, node.left) + " ]";
    case Connective::And: return infix("/\\");
    case Connective::Or: return infix("\\/");
    case Connective::Until: return node.left == FormulaId::True ? "<> " + part(node.right) : infix("U");
    case Connective::Release: return node.left == FormulaId::False ? "[] " + part(node.right) : infix("R");
    default: return "O " + part(node.left);
  }
}

std::string heading_of(const Printer& printer, const Formulas& formulas, const CheckResult& result,
                       const Trace& trace) {
  return fmt::format("{} a {} on which {}",
                     trace.continues ? "and from there,"
                     : *result.holds ? "witness:"
                                     : "counterexample:",
                     trace.loop ? "fair path" : "path", describe_formula(printer, formulas, trace.formula));
}

}  // namespace

std::string describe_formula(const Printer& printer, const Formulas& formulas, FormulaId formula) {
  return write_formula(printer, formulas, formula, false);
}

std::string describe_label(const std::string& label, const std::vector<std::string>& process) {
  return process.empty() ? label : fmt::format("{}({})", label, fmt::join(process, ", "));
}

std::string describe_action(const Printer& printer, const Action& action) {
  std::vector<std::string> process;
  for (const Expr& value : action.process) process.push_back(printer.term(value));
  return action.rule ? describe_label(action.rule->names[0], process) : "no step";
}

std::string describe_steps(const Printer& printer, const Trace& trace) {
  std::vector<std::string> labels{"start"};
  for (const Action& action : trace.actions) labels.push_back("[" + describe_action(printer, action) + "]");
  const std::size_t width = std::ranges::max(labels, {}, &std::string::size).size();
  std::string text;
  for (std::size_t i = 0; i < trace.states.size(); ++i)
    text += fmt::format("  {:>3}  {:<{}}  {}\n", i, labels[i], width, printer.term(trace.states[i]));
  if (trace.loop) text += fmt::format("       {:<{}}  back to {}, for ever\n", labels.back(), width, *trace.loop);
  return text;
}

ReasonText describe_obstacle(const Printer& printer, const Obstacle& obstacle) {
  if (obstacle.kind == Obstacle::Kind::StateLimit)
    return {"the limit of states was reached", "raise it with `limit N` at the end of the command"};
  if (obstacle.kind == Obstacle::Kind::Unknown) {
    return {
        fmt::format("no equation gives {} a value, so each model may choose one", quote(printer.term(obstacle.stuck))),
        "give it a value with an equation, or check a linear formula, which is done for all values"};
  }
  const std::string place = fmt::format("in the state {}, ", quote(printer.term(obstacle.state)));
  constexpr const char* kDefine = "add an equation that reduces it, or guard the call";
  if (obstacle.kind == Obstacle::Kind::Assertion) {
    return {place + fmt::format("the assertion {} is neither true nor false: it reduces to {}",
                                quote(printer.term(obstacle.assertion)), quote(printer.term(obstacle.stuck))),
            kDefine};
  }
  if (obstacle.doubt.kind != Doubt::Kind::State)
    return {place + describe_doubt(printer, obstacle.doubt),
            "add equations that decide it, or mark the constructors with `{constr}`"};
  return {place + fmt::format("{} is not built from constructors, so it is not known what matches it",
                              quote(printer.term(obstacle.doubt.term))),
          kDefine};
}

std::string describe_check(const Printer& printer, const Formulas& formulas, const CheckResult& result) {
  return fmt::format("{} state{}\n", result.states, result.states == 1 ? "" : "s") +
         (result.obstacle ? reason_lines(describe_obstacle(printer, *result.obstacle))
                          : describe_traces(printer, formulas, result));
}

std::string describe_traces(const Printer& printer, const Formulas& formulas, const CheckResult& result) {
  std::string text;
  for (const Trace& trace : result.traces)
    text += heading_of(printer, formulas, result, trace) + "\n" + describe_steps(printer, trace);
  return text;
}

exhibit::Exhibits exhibits_of_traces(const Printer& printer, const Formulas& formulas, const CheckResult& result) {
  exhibit::Exhibits exhibits;
  if (!result.holds) return exhibits;
  for (const Trace& trace : result.traces) {
    exhibit::Path path{heading_of(printer, formulas, result, trace), {}, trace.loop};
    for (std::size_t i = 0; i < trace.states.size(); ++i)
      path.steps.push_back(
          {i == 0 ? "start" : describe_action(printer, trace.actions[i - 1]), printer.term(trace.states[i])});
    if (trace.loop) path.loop_action = describe_action(printer, trace.actions.back());
    exhibits.emplace_back(std::move(path));
  }
  return exhibits;
}

Picture picture_of_check(const Printer& printer, std::string title, const CheckResult& result) {
  constexpr std::size_t kMostStatesAroundATrace = 60;
  Picture picture{std::move(title)};
  HashMap<std::string, std::size_t> numbers;
  const auto node_of = [&](const Expr& state) {
    const auto [entry, is_new] = numbers.emplace(printer.term(state), picture.nodes.size());
    if (is_new) picture.nodes.push_back({entry->first, picture.nodes.empty()});
    return entry->second;
  };
  if (result.traces.empty() || result.states <= kMostStatesAroundATrace) {
    for (const Expr& state : result.graph.states) node_of(state);
    for (const StateGraph::Edge& edge : result.graph.edges) {
      picture.edges.push_back({node_of(result.graph.states[edge.from]), node_of(result.graph.states[edge.to]),
                               describe_action(printer, edge.action)});
    }
  }
  for (const Trace& trace : result.traces) {
    for (const Expr& state : trace.states) picture.nodes[node_of(state)].is_marked = true;
    for (std::size_t i = 0; i < trace.actions.size(); ++i) {
      const Picture::Edge step{node_of(trace.states[i]),
                               node_of(trace.states[i + 1 < trace.states.size() ? i + 1 : *trace.loop]),
                               describe_action(printer, trace.actions[i]), Picture::Line::Marked};
      std::erase_if(picture.edges, [&](const Picture::Edge& edge) {
        return edge.from == step.from && edge.to == step.to && edge.label == step.label;
      });
      picture.edges.push_back(step);
    }
  }
  return picture;
}

}  // namespace doppio::temporal

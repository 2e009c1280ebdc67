#include "report/proof_text.h"

#include <fmt/format.h>

#include "report/condition_text.h"
#include "report/proof_printer.h"
#include "support/unicode.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool needs_arithmetic(const CaseTree& tree) {
  return tree.by_arithmetic || std::ranges::any_of(tree.branches, needs_arithmetic);
}

std::string describe_definitions(const Module& module, std::string_view heading,
                                 const std::vector<Axiom>& definitions) {
  return definitions.empty() ? "" : fmt::format("{}:\n{}", heading, declare_definitions(module, definitions));
}

// The titles of the steps of one predicate begin with its name and a comma.
std::string describe_steps(const std::vector<ProvedStep>& steps) {
  std::string text;
  std::string_view group;
  for (const ProvedStep& step : steps) {
    const std::string_view title = step.title;
    const std::size_t comma = title.find(", ");
    const std::string cases =
        fmt::format("{}{}", step.cases.leaf_count(), needs_arithmetic(step.cases) ? " (with Z3)" : "");
    const bool continues = !text.empty() && title.substr(0, comma) == group;
    group = title.substr(0, comma);
    text += continues ? "," : fmt::format("{}cases for {}:", text.empty() ? "" : "\n", group);
    text += comma == std::string_view::npos ? " " + cases : fmt::format(" {} {}", title.substr(comma + 2), cases);
  }
  return text.empty() ? text : text + "\n";
}

std::string describe_proof(const Verification& proof) {
  const Module& module = *proof.module;
  std::string text = describe_definitions(module, "inferred lemmas", proof.inferred) + describe_steps(proof.steps);
  for (const InductiveLemma& lemma : proof.lemmas) {
    ProofPrinter printer(module);
    text += fmt::format("{}: {}\n", describe_method(printer, lemma), printer.term(lemma.formula));
  }
  for (const Operator* op : proof.partial) {
    text += fmt::format("`{}` is partial: its undefined calls are no values of `{}`, and the claim is not about them\n",
                        op->name.view(), op->result->name.view());
  }
  std::string used;
  for (const std::string& name : proof.used) used += (used.empty() ? "" : ", ") + name;
  return used.empty() ? text : fmt::format("{}proved earlier: {}\n", text, used);
}

const Operator* operator_of(const Assumption& observation) { return observation.left.op(); }

// Whether its observer has this value at many arguments, and no other.
bool is_uniform(const Case& observations, const Assumption& one) {
  constexpr std::ptrdiff_t kMany = 4;
  const auto differs = [&](const Assumption& other) {
    return operator_of(other) == operator_of(one) && other.right != one.right;
  };
  return std::ranges::count(observations, operator_of(one), operator_of) > kMany &&
         std::ranges::none_of(observations, differs);
}

std::string describe_states(const Signature& signature, ProofPrinter& printer, const std::vector<Snapshot>& states) {
  constexpr std::size_t kLongestValue = 50;
  std::string text;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const Snapshot& state = states[i];
    const std::string step = i == 0 ? "start" : describe_step(printer, state);
    std::string shown = state.observations.empty() ? printer.term(state.state) : "";
    for (const Assumption& now : state.observations) {
      const auto is_same = [&](const Assumption& before) {
        return before.left == now.left && before.right == now.right;
      };
      if (i > 0 && std::ranges::any_of(states[i - 1].observations, is_same)) continue;
      std::string change = describe_values(printer, {now});
      if (i == 0 && is_uniform(state.observations, now)) {
        const bool is_first = &now == &*std::ranges::find(state.observations, now.left.op(), operator_of);
        if (!is_first) continue;
        change += " and likewise for other arguments";
      }
      // A network would be repeated in full at each step.
      if (const auto added =
              i > 0 && change.size() > kLongestValue ? added_elements(signature, states[i - 1], now) : std::nullopt) {
        change = printer.operand(now.left) + " gains";
        for (const Expr& element : *added)
          change += (&element == added->data() ? " " : " and ") + printer.operand(element);
      }
      shown += (shown.empty() ? "" : ", ") + change;
    }
    text += fmt::format("  {}. {}: {}\n", i, step, shown.empty() ? "no change to these" : shown);
  }
  return text;
}

std::string describe_counterexample(const Verification& result) {
  const Counterexample& found = *result.counterexample;
  ProofPrinter printer(*result.module);
  const std::string values = describe_values(printer, found.values);
  if (found.states.empty()) return values.empty() ? "it is false\n" : fmt::format("it is false for {}\n", values);
  const std::string heading =
      result.verdict == Verdict::Refuted
          ? fmt::format("a counterexample of {}", count_of(found.states.size() - 1, "step"))
          : "a step from a state in which every predicate holds, and which was not found to be reachable";
  std::string states;
  const std::vector<std::vector<std::string>> rows = before_and_after(printer, result);
  std::array<std::size_t, 2> widths{};
  for (const std::vector<std::string>& row : rows)
    widths = {std::max(widths[0], count_characters(row[0])), std::max(widths[1], count_characters(row[1]))};
  for (const std::vector<std::string>& row : rows) {
    states += fmt::format("  {:{}}  {:{}}  {}", row[0], widths[0], row[1], widths[1], row[2]);
    states.erase(states.find_last_not_of(' ') + 1) += '\n';
  }
  if (rows.empty()) states = describe_states(result.module->signature(), printer, found.states);
  return fmt::format("{}{}:\n{}in the last state, {} is false\n", heading, values.empty() ? "" : ", with " + values,
                     states, printer.term(found.violated));
}

// The invariants against the steps that some of them are open for.
std::string describe_table(const std::vector<StepRow>& table) {
  std::vector<std::string> columns;
  std::size_t width = 0;
  for (const StepRow& row : table) {
    width = std::max(width, row.invariant.size());
    for (const auto& [step, is_proved] : row.steps) {
      if (!is_proved) add_unique(columns, step);
    }
  }
  if (columns.empty() || table.size() < 2) return {};
  std::string text = fmt::format("  {:{}}", "", width);
  for (const std::string& step : columns) text += fmt::format("  {:6}", step);
  const auto end_line = [&] { text.erase(text.find_last_not_of(' ') + 1) += '\n'; };
  end_line();
  for (const StepRow& row : table) {
    text += fmt::format("  {:{}}", row.invariant, width);
    for (const std::string& step : columns) {
      const auto has = [&](bool is_proved) { return contains(row.steps, std::pair(step, is_proved)); };
      text += fmt::format("  {:{}}",
                          has(false)  ? "OPEN"
                          : has(true) ? "proved"
                                      : "-",
                          std::max<std::size_t>(step.size(), 6));
    }
    end_line();
  }
  return text;
}

std::string describe_open_steps(const Verification& result) {
  std::string text = result.steps.empty() ? "" : fmt::format("{} proved\n", count_of(result.steps.size(), "step"));
  for (const OpenStep& step : result.open_steps) {
    ProofPrinter printer(*result.module);
    text += fmt::format("open: {}: {}\n", step.title, printer.term(step.goal));
    for (const Assumption& assumption : step.assumptions)
      text += fmt::format("  where {}\n", printer.assumption(assumption));
  }
  return text;
}

}  // namespace

std::string declare_definitions(const Module& module, const std::vector<Axiom>& definitions) {
  std::string text;
  for (const Axiom& definition : definitions) {
    if (&definition == definitions.data() || (&definition - 1)->lhs.op() != definition.lhs.op())
      text += fmt::format("  {} .\n", Printer(module).declaration(*definition.lhs.op()));
    text += fmt::format("  {} .\n", ProofPrinter(module).axiom(definition));
  }
  return text;
}

std::string describe_method(ProofPrinter& printer, const InductiveLemma& lemma) {
  return lemma.variable ? "by induction on " + printer.term(lemma.variable) : "by cases";
}

std::string describe_values(ProofPrinter& printer, const Case& values) {
  std::string text;
  for (const Assumption& value : values) {
    text +=
        fmt::format("{}{} = {}", text.empty() ? "" : ", ", printer.operand(value.left), printer.operand(value.right));
  }
  return text;
}

std::optional<Exprs> added_elements(const Signature& signature, const Snapshot& before, const Assumption& now) {
  const auto old = std::ranges::find(before.observations, now.left, &Assumption::left);
  if (old == before.observations.end() || now.right == old->right) return std::nullopt;
  // One element has taken the place of the empty collection.
  if (!now.right.is_application() || !signature.symbol(signature.symbol_of(now.right)).attributes.assoc) {
    const bool was_empty = std::ranges::any_of(signature.operators(), [&](const Operator* op) {
      return signature.symbol(signature.symbol_of(op)).identity() == old->right && op->builtin() == Builtin::None;
    });
    return was_empty ? std::optional(Exprs{now.right}) : std::nullopt;
  }
  const SymbolId join = signature.symbol_of(now.right);
  Exprs added = flatten(signature, join, now.right);
  const Exprs before_now = flatten(signature, join, old->right);
  const bool is_bag = signature.symbol(join).is_comm();
  if (added.size() <= before_now.size() ||
      (!is_bag && !std::equal(before_now.rbegin(), before_now.rend(), added.rbegin())))
    return std::nullopt;
  if (!is_bag) return Exprs(added.begin(), added.end() - std::ssize(before_now));
  for (const Expr& element : before_now) {
    const auto kept = std::ranges::find(added, element);
    if (kept == added.end()) return std::nullopt;
    added.erase(kept);
  }
  return added;
}

std::string describe_step(ProofPrinter& printer, const Snapshot& state) {
  std::string arguments;
  for (const Expr& argument : state.arguments) arguments += (arguments.empty() ? "" : ",") + printer.operand(argument);
  return arguments.empty() ? state.step : fmt::format("{}({})", state.step, arguments);
}

std::vector<std::vector<std::string>> before_and_after(ProofPrinter& printer, const Verification& result) {
  const std::vector<Snapshot>& states = result.counterexample->states;
  if (result.verdict != Verdict::NotInductive || states.size() != 2 || states[0].observations.empty()) return {};
  std::vector<std::vector<std::string>> rows;
  for (const Assumption& before : states[0].observations) {
    const auto after = std::ranges::find(states[1].observations, before.left, &Assumption::left);
    const bool is_open = after == states[1].observations.end();
    rows.push_back({printer.term(before.left), printer.term(before.right),
                    is_open                        ? "?"
                    : after->right == before.right ? ""
                                                   : printer.term(after->right)});
  }
  std::ranges::sort(rows);
  rows.insert(rows.begin(), {"", "before", "changed by " + describe_step(printer, states[1])});
  return rows;
}

std::string describe_case(const Module& module, const Case& assumptions) {
  ProofPrinter printer(module);
  std::string text;
  for (const Assumption& assumption : assumptions) text += (text.empty() ? "" : ", ") + printer.assumption(assumption);
  return text.empty() ? "no assumptions" : text;
}

std::vector<std::string> describe_assumed(const Verification& proof) {
  std::vector<std::string> lines;
  for (const Operator* predicate : is_established(proof.verdict) ? proof.assumed : std::vector<const Operator*>())
    lines.push_back(fmt::format("`{}` holds, which was assumed", predicate->name.view()));
  return lines;
}

std::string describe_verification(const Verification& verification) {
  if (is_established(verification.verdict)) return describe_proof(verification);
  if (verification.verdict == Verdict::Refuted) return describe_counterexample(verification);
  std::string text =
      verification.verdict == Verdict::Unknown
          ? describe_open_steps(verification)
          : describe_counterexample(verification) +
                describe_definitions(*verification.module, "candidate lemmas, true in small reachable states",
                                     verification.candidates);
  if (const std::shared_ptr<const Verification>& part = verification.established) {
    text += describe_definitions(*part->module,
                                 fmt::format("lemmas that `infer` has proved{}, but that are not enough",
                                             part->verdict == Verdict::Proved ? "" : " on conditions"),
                                 part->inferred);
  }
  return text + describe_table(verification.table) + describe_reasons(*verification.module, verification.reasons);
}

}  // namespace doppio

#include "report/proof_exhibits.h"

#include <fmt/format.h>

#include "report/message_chart.h"
#include "report/proof_printer.h"
#include "report/proof_text.h"

namespace doppio {
namespace {

using exhibit::Tree;

constexpr const char* kUnreachedStep = "A step from a state that was not found to be reachable";

// The title of a step of `verify` is its predicate, a comma, and its rule.
struct Title {
  explicit Title(const std::string& text)
      : group(text.substr(0, text.find(", "))), step(text.substr(std::min(group.size() + 2, text.size()))) {}
  std::string group;
  std::string step;
};

Tree tree_of(ProofPrinter& printer, std::string label, const CaseTree& cases) {
  budget::poll();
  Tree tree{std::move(label), cases.by_arithmetic ? "by arithmetic\n" : ""};
  for (const Expr& premise : cases.premises) tree.note += fmt::format("uses {}\n", printer.term(premise));
  for (const CaseTree& branch : cases.branches)
    tree.branches.push_back(tree_of(printer, "case " + printer.assumption(branch.assumption), branch));
  return tree;
}

Tree tree_of(const Module& module, const std::string& title, const ProvedStep& step) {
  ProofPrinter printer(module);
  Tree tree = tree_of(printer, title, step.cases);
  tree.note.insert(0, fmt::format("goal: {}\n", printer.term(step.goal)));
  return tree;
}

Tree tree_of(const Verification& proof) {
  const Module& module = *proof.module;
  Tree root{"proof", "", proof.open_steps.empty()};
  const auto add = [&](Tree step) {
    const Title title(step.label);
    if (title.step.empty()) return root.branches.push_back(std::move(step));
    const auto known = std::ranges::find(root.branches, title.group, &Tree::label);
    Tree& group = known == root.branches.end() ? root.branches.emplace_back(Tree{title.group}) : *known;
    step.label = title.step;
    group.is_closed &= step.is_closed;
    group.branches.push_back(std::move(step));
  };
  for (const Axiom& definition : proof.inferred)
    root.note += fmt::format("inferred: {} .\n", ProofPrinter(module).axiom(definition));
  for (const ProvedStep& step : proof.steps) add(tree_of(module, step.title, step));
  for (const OpenStep& step : proof.open_steps) {
    add({step.title,
         fmt::format("goal: {}\nwhere {}\n", ProofPrinter(module).term(step.goal),
                     describe_case(module, step.assumptions)),
         false});
  }
  for (const InductiveLemma& lemma : proof.lemmas) {
    ProofPrinter printer(module);
    Tree& induction = root.branches.emplace_back(
        Tree{fmt::format("{}: {}", describe_method(printer, lemma), printer.term(lemma.formula))});
    for (const ProvedStep& step : lemma.steps) induction.branches.push_back(tree_of(module, step.title, step));
  }
  return root;
}

exhibit::Table table_of(const std::vector<ProvedStep>& steps) {
  exhibit::Table table{"The number of cases for each predicate and step", {{"predicate"}}};
  for (const ProvedStep& step : steps) {
    if (const Title title(step.title); !title.step.empty()) add_unique(table.rows[0], title.step);
  }
  for (const ProvedStep& step : steps) {
    const Title title(step.title);
    if (title.step.empty()) continue;
    if (table.rows.size() == 1 || table.rows.back()[0] != title.group)
      table.rows.emplace_back(table.rows[0].size())[0] = title.group;
    std::string& cell =
        table.rows
            .back()[static_cast<std::size_t>(std::ranges::find(table.rows[0], title.step) - table.rows[0].begin())];
    cell += fmt::format("{}{}", cell.empty() ? "" : " + ", step.cases.leaf_count());
  }
  return table;
}

exhibit::Path path_of(const Verification& result) {
  ProofPrinter printer(*result.module);
  exhibit::Path path{result.verdict == Verdict::Refuted ? "A counterexample" : kUnreachedStep};
  for (const Snapshot& state : result.counterexample->states) {
    path.steps.push_back(
        {path.steps.empty() ? "start" : describe_step(printer, state),
         state.observations.empty() ? printer.term(state.state) : describe_values(printer, state.observations)});
  }
  return path;
}

}  // namespace

exhibit::Exhibits exhibits_of(const Verification& verification) {
  exhibit::Exhibits exhibits;
  if (verification.counterexample) {
    if (auto chart = chart_of(*verification.module, *verification.counterexample))
      exhibits.emplace_back(std::move(*chart));
    ProofPrinter printer(*verification.module);
    if (auto rows = before_and_after(printer, verification); !rows.empty()) {
      exhibits.emplace_back(exhibit::Table{kUnreachedStep, std::move(rows)});
    } else if (!verification.counterexample->states.empty()) {
      exhibits.emplace_back(path_of(verification));
    }
    return exhibits;
  }
  if (exhibit::Table table = table_of(verification.steps); table.rows.size() > 1)
    exhibits.emplace_back(std::move(table));
  if (Tree tree = tree_of(verification); !tree.branches.empty()) exhibits.emplace_back(std::move(tree));
  return exhibits;
}

}  // namespace doppio

#include "prove/audit/block_text.h"

#include <fmt/format.h>

#include "solve/case_state.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

using namespace logic;

// The statement, for the parts of the case that are of the sort of their variable.
Ids hypotheses_of(Desk& desk, const Statement& statement, const Obligation& obligation) {
  TermPool& terms = desk.terms;
  Ids found;
  if (statement.is_by_runs && obligation.before != Id::None) {
    Replacements values{{statement.runs->state, obligation.before}};
    values.insert(values.end(), obligation.values.begin(), obligation.values.end());
    found.push_back(terms.replace(statement.formula, values));
  }
  if (obligation.condition != Id::None) found.push_back(obligation.condition);
  for (std::size_t i = 0; i < obligation.values.size() && !statement.is_by_runs && found.empty(); ++i) {
    const auto [variable, value] = obligation.values[i];
    for (const Id part : terms[value].args) {
      if (terms[part].shape != Shape::Unknown || terms[part].sort != terms[variable].sort) continue;
      Replacements values = obligation.values;
      values[i].to = part;
      found.push_back(terms.replace(statement.formula, values));
    }
  }
  return found;
}

// One whose module has the operators of the statement; null if there is none.
const Block* block_like(Desk& desk, const Statement& statement) {
  if (!statement.used.empty()) return statement.used.front();
  const auto mentions_it = [&](const Block& block) {
    std::vector<Id> calls;
    desk.terms.collect(
        block.formula, [&](Id part) { return desk.terms.has_head(part, desk.terms[statement.conclusion].symbol); },
        calls);
    return !calls.empty() && block.passage->is_obligation();
  };
  const auto found = std::ranges::find_if(desk.blocks, mentions_it);
  return found == desk.blocks.end() ? nullptr : &*found;
}

}  // namespace

MissingBlock write_block(Desk& desk, const Statement& statement, const Obligation& obligation,
                         const Situation& situation, const Ids& literals, const Candidate* model,
                         const Replacements& bindings) {
  TermPool& terms = desk.terms;
  const auto solved = [&](Id term) { return desk.choices.hidden(terms.replace(term, situation.solved)); };
  std::vector<solve::Rewrite> cases;
  std::vector<solve::Rewrite> lemmas;
  const auto as_equation = [&](Id literal) {
    const Replacement sides = solve::orient(desk.values, literal);
    return solve::Rewrite{sides.from, sides.to};
  };
  for (const Id literal : literals) {
    const Node& node = terms[solved(literal)];
    if (node.shape != Shape::Same || node.args[0] != node.args[1]) cases.push_back(as_equation(solved(literal)));
  }
  Form claim{{}, solved(obligation.goal)};
  for (const Id hypothesis : hypotheses_of(desk, statement, obligation)) {
    if (terms[hypothesis].shape == Shape::Same && !statement.is_by_runs) {
      lemmas.push_back(as_equation(solved(hypothesis)));
    } else {
      claim.premises.push_back(solved(hypothesis));
    }
  }
  const auto of_model = [&](Id term) { return solved(instance_of(desk, term, bindings)); };
  for (const Given& given : model ? model->block->givens : std::vector<Given>()) {
    if (given.is_quantified && given.rule.left != Id::None && contains(model->block->passage->axioms, given.source))
      lemmas.push_back({of_model(given.rule.left), of_model(given.rule.right), of_model(given.rule.condition)});
  }
  const Ids own_premises = desk.shapes.innermost(claim.conclusion).premises;
  for (const Id premise : model && !model->block->passage->search ? model->block->form.premises : Ids()) {
    if (!contains(claim.premises, of_model(premise)) && !contains(own_premises, of_model(premise)))
      claim.premises.insert(claim.premises.begin(), of_model(premise));
  }

  Ids all{desk.shapes.joined(claim)};
  for (const auto* rules : {&cases, &lemmas}) {
    for (const solve::Rewrite& rule : *rules) all.push_back(rule.formula(terms));
  }
  const Id whole = terms.make(Shape::Or, all);
  std::vector<Id> leaves = terms.leaves(whole, Shape::Unknown);
  const std::size_t constant_count = leaves.size();
  std::ranges::copy(terms.leaves(whole, Shape::Variable), std::back_inserter(leaves));
  Substitution names = desk.readable(leaves);
  const Printer printer(*desk.stage.module());
  const Block* like = model ? model->block : block_like(desk, statement);
  const Module* opened = like ? like->passage->module->base().get() : nullptr;
  MissingBlock block{{}, {}, fmt::format("open {} .\n", opened ? opened->title : desk.stage.title())};
  for (const Operator* op : opened ? desk.stage.declared_by(*like->passage->module) : std::vector<const Operator*>())
    block.text += fmt::format("  {} .\n", printer.declaration(*op));
  std::deque<Operator> constants;
  for (Binding& name : std::span(names).first(constant_count)) {
    constants.emplace_back().set_form({name.value.name()});
    constants.back().result = name.value.sort();
    name.value = Expr::application(&constants.back());
    block.text += fmt::format("  {} .\n", printer.declaration(constants.back()));
  }
  const auto named = [&](Id term) { return substitute(desk.written(term), names); };
  for (const solve::Rewrite& rule : cases) {
    block.equations.push_back(
        fmt::format("{} = {}", printer.operand(named(rule.left)), printer.operand(named(rule.right))));
    block.text += fmt::format("  eq {} .\n", block.equations.back());
  }
  for (const solve::Rewrite& rule : lemmas) {
    Axiom axiom;
    axiom.lhs = named(rule.left);
    axiom.rhs = named(rule.right);
    if (rule.condition != Id::True) axiom.condition = named(rule.condition);
    block.text += fmt::format("  {} .\n", printer.axiom(axiom));
  }
  block.goal = quote(printer.term(named(claim.conclusion)));
  block.text += "  red ";
  for (const Id premise : claim.premises) block.text += printer.operand(named(premise)) + " implies ";
  block.text +=
      (claim.premises.empty() ? printer.term(named(claim.conclusion)) : printer.operand(named(claim.conclusion))) +
      " .\nclose\n";
  return block;
}

}  // namespace doppio::audit

#include "prove/audit/block_text.h"

#include <fmt/core.h>

#include "prove/audit/formula.h"
#include "prove/block_declarations.h"
#include "prove/cover/naming.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

// A constant that was written in the model's block keeps its name, and another takes the name that some case gave it.
Expr as_written(const Goal& goal, const GoalCase& model, Naming& naming, const Expr& term) {
  return replace_subterms(term, [&](const Expr& part) {
    if (!part.is_backquoted() && !part.is_variable()) return Expr();
    const auto name_in = [&](const GoalCase& in) {
      const auto name = std::ranges::find(in.names, part, &Binding::variable);
      return name == in.names.end() ? Expr() : name->value;
    };
    Expr written = name_in(model);
    const bool is_models = written || !part.name().view().starts_with("` ");
    for (auto in = goal.cases.begin(); !written && in != goal.cases.end(); ++in) written = name_in(*in);
    if (!written) written = part;
    for (const auto& op : model.passage->module->own_operators()) {
      if (is_models && op->arity() == 0 && written.name().view().substr(1) == op->name.view() &&
          written.is_backquoted())
        return Expr::application(op.get());
    }
    return naming.named(written);
  });
}

}  // namespace

BlockText write_block(const Goal& goal, const GoalCase& model, std::span<const Literal> literals) {
  const Module& block = *model.passage->module;
  const Module& opened = block.base() ? *block.base() : block;
  Naming naming(block);
  const Printer printer(block);
  BlockText text;
  for (Literal literal : literals) {
    // An equation is a rule, so the unknown goes on the left.
    if (goal.stage->is_arbitrary(literal.right) && is_constant(literal.left) && !goal.stage->is_arbitrary(literal.left))
      std::swap(literal.left, literal.right);
    const std::string left = printer.operand(as_written(goal, model, naming, literal.left));
    const std::string right = printer.operand(as_written(goal, model, naming, literal.right));
    text.equations.push_back(is_truth_value(literal.right) ? fmt::format("{} = {}", left, literal.holds)
                             : literal.holds               ? fmt::format("{} = {}", left, right)
                                                           : fmt::format("({} = {}) = false", left, right));
  }
  std::string& out = text.block;
  out = fmt::format("open {} .\n", opened.title);
  out += block_declarations(block);
  out += naming.declarations("  ");
  for (const std::string& equation : text.equations) out += fmt::format("  eq {} .\n", equation);
  for (const Axiom* axiom : model.passage->axioms) {
    if (std::ranges::find(model.literals, axiom, &Literal::source) == model.literals.end())
      out += fmt::format("  {} .\n", printer.axiom(*axiom));
  }
  out += fmt::format("  red {} .\nclose\n", printer.term(model.passage->term));
  return text;
}

}  // namespace doppio::audit

#include "prove/temporal/claim.h"

#include "explore/temporal/formula_parser.h"
#include "prove/verify.h"
#include "term/expr_theory.h"

namespace doppio::temporal {
namespace {

// The system that starts from `start`, or else from `condition`, if it is one that invariants are kept for.
std::optional<System> system_from(const Claim& claim, const Expr& condition) {
  if (claim.start && claim.start.is_ground()) return System{.state = claim.state.sort(), .initial_state = claim.start};
  if (claim.start || !condition.is_application() || condition.args() != Exprs{claim.state}) return std::nullopt;
  return System{.state = claim.state.sort(), .initial_predicate = condition.op()};
}

bool is_general_call(const Claim& claim, const Expr& term) {
  if (!term.is_application() || term.args().empty() || term.arg(0) != claim.state) return false;
  const Signature& signature = claim.module->signature();
  const auto is_general = [](const Expr& arg, const Sort* sort) { return arg.is_variable() && arg.sort() == sort; };
  return signature.symbol(signature.symbol_of(term)).ranks.size() == 1 &&
         variables_of(term).size() == term.args().size() &&
         std::ranges::equal(term.args(), term.op()->arguments, is_general);
}

}  // namespace

// The invariants of a system hold when it starts from fewer states.
std::vector<const Operator*> invariants_for(const Claim& claim, const Knowledge& knowledge) {
  std::vector<const Operator*> found;
  for (const Expr& part :
       claim.start ? Exprs(1) : flatten(claim.module->signature(), SymbolId::And, claim.initial_condition)) {
    if (const std::optional<System> system = system_from(claim, part)) {
      for (const Operator* op : knowledge.invariants(claim.module, *system)) add_unique(found, op);
    }
  }
  return found;
}

void keep_invariants(Knowledge& knowledge, const Claim& claim, const std::vector<std::string>& trusted) {
  const std::optional<System> system = system_from(claim, claim.initial_condition);
  if (!system || !claim.linear_formula()) return;
  // Formulas that hold at the start, and whether they hold always.
  for (std::vector<std::pair<FormulaId, bool>> pending{{*claim.linear_formula(), false}}; !pending.empty();) {
    const auto [formula, always] = pending.back();
    pending.pop_back();
    const FormulaNode& node = claim.formulas[formula];
    if (node.connective == Connective::And) pending.insert(pending.end(), {{node.right, always}, {node.left, always}});
    if (node.connective == Connective::Release && node.left == FormulaId::False) pending.emplace_back(node.right, true);
    if (node.connective != Connective::Holds || !always) continue;
    for (const Expr& part :
         flatten(claim.module->signature(), SymbolId::And, claim.formulas.assertions()[node.assertion])) {
      if (is_general_call(claim, part))
        knowledge.add_invariant(claim.module, *system, part.op(),
                                std::make_shared<Verification>(Verification{.claim = part.op()->name.str(),
                                                                            .verdict = Verdict::Proved,
                                                                            .module = claim.module,
                                                                            .trusted = trusted}));
    }
  }
}

Exprs Claim::parameters() const {
  Exprs variables;
  collect_free_variables(start ? start : initial_condition, variables);
  for (const Expr& assertion : formulas.assertions()) collect_free_variables(assertion, variables);
  std::erase(variables, state);
  return variables;
}

std::optional<FormulaId> Claim::linear_formula() const {
  const FormulaId path = formulas[formula].connective == Connective::All ? formulas[formula].left : formula;
  return formulas[path].is_quantified ? std::nullopt : std::optional(path);
}

}  // namespace doppio::temporal

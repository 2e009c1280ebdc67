#include "prove/temporal/claim.h"

#include "explore/temporal/formula_parser.h"
#include "prove/verification.h"
#include "term/expr_theory.h"

namespace doppio::temporal {
namespace {

// The system that starts from `start`, or else from `condition`, if it is one that invariants are kept for.
std::optional<logic::System> system_from(const Claim& claim, const logic::Reading& reading, const Expr& condition) {
  if (claim.start && claim.start.is_ground()) return logic::read_rules(reading, claim.state.sort(), {claim.start});
  if (claim.start || !condition.is_application() || condition.args() != Exprs{claim.state}) return std::nullopt;
  return logic::read_rules(reading, claim.state.sort(), {{}, condition.op()});
}

bool is_general_call(const Claim& claim, const Expr& term) {
  if (!term.is_application() || term.args().empty() || term.arg(0) != claim.state) return false;
  const Signature& signature = claim.module->signature();
  const auto is_general = [](const Expr& arg, const Sort* sort) { return arg.is_variable() && arg.sort() == sort; };
  return signature.symbol(signature.symbol_of(term)).ranks.size() == 1 &&
         variables_of(term).size() == term.args().size() &&
         std::ranges::equal(term.args(), term.op()->arguments, is_general);
}

// The predicates of which the claim says that they always hold.
std::vector<const Operator*> invariant_predicates(const Claim& claim) {
  std::vector<const Operator*> found;
  if (!claim.linear_formula()) return found;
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
      if (is_general_call(claim, part)) add_unique(found, part.op());
    }
  }
  return found;
}

// All that the meaning of an invariant depends on. How these terms evaluate is settled by the theorem that it is from.
std::vector<logic::Root> roots_of(const Claim& claim, const logic::System& system, const Operator* predicate) {
  std::vector<logic::Root> roots{
      unevaluated_root(logic::invariant_at(claim.module->signature(), predicate, system.state, claim.state))};
  for (const std::vector<logic::Step>* steps : {&system.origins, &system.moves.steps}) {
    for (const logic::Step& step : *steps) {
      for (const Expr* part : {&step.before, &step.after, &step.condition}) {
        if (*part) roots.push_back(unevaluated_root(*part));
      }
    }
  }
  return roots;
}

}  // namespace

// The invariants of a system hold when it starts from fewer states.
std::vector<TheoremPtr> invariants_for(const Claim& claim, const logic::Reading& reading, const Knowledge& knowledge) {
  std::vector<TheoremPtr> found;
  for (const Expr& part :
       claim.start ? Exprs(1) : flatten(claim.module->signature(), SymbolId::And, claim.initial_condition)) {
    if (const std::optional<logic::System> system = system_from(claim, reading, part)) {
      for (const TheoremPtr& theorem : knowledge.theorems().invariants(reading, *system)) add_unique(found, theorem);
    }
  }
  return found;
}

void keep_invariants(Knowledge& knowledge, const Claim& claim, const TheoremPtr& theorem, GraphArgument& argument) {
  const std::vector<const Operator*> predicates = invariant_predicates(claim);
  if (predicates.empty()) return;
  const std::optional<logic::System> system = system_from(claim, argument.reading(), claim.initial_condition);
  // An importer could change a rule that is not among the steps, unnoticed.
  if (!system || !system->moves.uncovered.empty()) return;
  argument.assume(theorem);
  for (const Operator* predicate : predicates) {
    const TheoremPtr invariant =
        argument.conclude(kernel::Invariant{*system, {predicate}}, roots_of(claim, *system, predicate)).theorem;
    if (!invariant) continue;
    knowledge.add(invariant, std::make_shared<Verification>(Verification{.claim = predicate->name.str(),
                                                                         .verdict = verdict_of(*invariant),
                                                                         .module = claim.module,
                                                                         .theorem = invariant}));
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

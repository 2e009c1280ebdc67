#include "prove/citp/solving.h"

#include "support/budget.h"

namespace doppio::citp {
namespace {

// The same term in the module of the proof, in which no assumption rewrites: an instance of a hypothesis would vanish.
Expr lifted(const Goal& goal, const Expr& term) {
  if (!term.is_application()) return term;
  budget::poll();
  Exprs args;
  for (const Expr& arg : term.args()) args.push_back(lifted(goal, arg));
  const Operator* op = term.op();
  const Signature& signature = goal.context()->signature();
  if (signature.has(op)) return term.with_args(std::move(args));
  if (op->arity() == 0) return Expr::variable(op->name, op->result);
  // `:theory` has declared it again.
  return Expr::application(*std::ranges::find_if(signature.operators(),
                                                 [&](const Operator* original) {
                                                   return original->name == op->name &&
                                                          original->result == op->result &&
                                                          original->arguments == op->arguments;
                                                 }),
                           std::move(args));
}

// Whether the formula speaks of an operator that nothing else in the goal does. It may then be meant to give that
// operator its value, as `eq s = cons(e, rest)` does, and need not hold of all values.
bool defines_something(const Goal& goal, const Expr& formula) {
  return any_subterm(formula, [&](const Expr& part) {
    return part.is_application() && part.op()->builtin() == Builtin::None && !part.op()->attributes.constr &&
           !goal.states(*part.op()) && !goal.constrains(*part.op());
  });
}

}  // namespace

Solution solve(Engine& engine, const Goal& goal, const Expr& formula, Effort effort) {
  const ModulePtr& context = goal.context();
  Question question{lifted(goal, formula)};
  for (const Axiom& assumption : goal.all_assumptions()) {
    if (assumption.is_transition() || assumption.behavioural) continue;
    const Expr premise = lifted(goal, formula_of(*context, assumption));
    if (assumption.variables().empty()) {
      question.assumptions.push_back(premise);
    } else {
      question.hypotheses.push_back({quoted(*goal.module, assumption), premise, assumption.variables()});
    }
  }
  for (const Axiom* axiom : context->all_axioms()) {
    if (!axiom->executable && !axiom->is_transition() && !axiom->behavioural && !axiom->otherwise)
      question.hypotheses.push_back({quoted(*context, *axiom), formula_of(*context, *axiom), axiom->variables()});
  }
  Solver solver(context, engine);
  Solution solution{solver.ask(question, effort), {}};
  for (const std::string& what : solver.trusted()) solution.caveats.push_back({Caveat::Kind::Trusted, what});
  return solution;
}

std::optional<Caveats> settle(const Tools& tools, const Goal& goal, const Expr& formula, const std::string& fault) {
  const auto [answer, caveats] = solve(tools.engine, goal, formula, kSmallEffort);
  if (answer.proved()) return caveats;
  if (answer.status != Answer::Status::Refuted || defines_something(goal, formula)) return std::nullopt;
  const std::string values =
      answer.counter_model.empty() ? "" : " if " + tools.describe_case(*goal.context(), answer.counter_model);
  return Caveats{{Caveat::Kind::Fault, fault + values}};
}

}  // namespace doppio::citp

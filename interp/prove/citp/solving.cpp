#include "prove/citp/solving.h"

#include "prove/questions.h"
#include "support/budget.h"

namespace doppio::citp {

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

Expr claim_of(const logic::TermPool& terms, const Goal& goal, const Axiom& axiom) {
  const Axiom plain = axiom.transformed([&](const Expr& part) { return lifted(goal, part); });
  return formula_of(*goal.context(), plain, sameness(terms, plain.lhs, plain.rhs));
}

Answer ask_solver(Engine& engine, const Goal& goal, const Axiom& sentence) {
  Solver solver(goal.context(), engine);
  Question question{claim_of(solver.reading().terms(), goal, sentence)};
  for (const Axiom& assumption : goal.all_assumptions()) {
    if (assumption.is_transition() || assumption.behavioural) continue;
    const Expr premise = claim_of(solver.reading().terms(), goal, assumption);
    if (assumption.variables().empty()) {
      question.assumptions.push_back(premise);
    } else {
      question.hypotheses.push_back({quoted(*goal.module, assumption), premise, assumption.variables()});
    }
  }
  Answer answer = solver.ask(question);
  // Two values that `_=_` takes for equal are no counterexample to an equation.
  const Expr coarsely = lifted(goal, formula_of(*goal.context(), sentence));
  if (answer.status != Answer::Status::Refuted || std::exchange(question.goal, coarsely) == coarsely) return answer;
  answer = solver.ask(question);
  return answer.proved() ? Answer{.reasons = {reason::OpenCase{}}} : answer;
}

}  // namespace doppio::citp

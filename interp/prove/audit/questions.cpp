#include "prove/audit/questions.h"

#include "solve/prover.h"

namespace doppio::audit {
namespace {

constexpr std::ptrdiff_t kMostAxiomsToExamine = 60;

}  // namespace

bool follows(Solver& solver, const Question& question, Effort effort) {
  solve::Prover& prover = solver.prover();
  logic::TermPool& terms = prover.terms();
  try {
    solve::Problem problem{terms.intern(question.goal, logic::Shape::Unknown)};
    for (const Expr& assumption : question.assumptions)
      problem.assumptions.push_back(terms.intern(assumption, logic::Shape::Unknown));
    std::vector<logic::Id> mentioned = problem.assumptions;
    mentioned.push_back(problem.goal);
    for (const Hypothesis& hypothesis : question.hypotheses) {
      mentioned.push_back(kernel::intern_hypothesis(terms, hypothesis));
      problem.premises.push_back({hypothesis.name, mentioned.back()});
    }
    prover.names().restart(mentioned);
    return prover.prove(problem, effort).proof.has_value();
  } catch (const logic::GiveUp&) {
    return false;
  } catch (const kernel::Refusal&) {
    return false;
  }
}

Answer ask(Solver& solver, const Question& question, Effort effort) {
  std::ptrdiff_t axioms = 0;
  for (const Module* part : solver.reading().module()->closure())
    axioms += part->from_prelude ? 0 : std::ssize(part->own_axioms());
  if (axioms <= kMostAxiomsToExamine) return solver.ask(question, effort);
  if (follows(solver, question, effort)) return {Answer::Status::Proved};
  return effort.counter_model ? solver.ask(question, effort) : Answer();
}

}  // namespace doppio::audit

#include "solve/bench.h"

#include "logic/equality.h"
#include "solve/prover.h"

namespace doppio::solve {

// They are tried in the reading that takes them all for plain, with no axiom's help.
std::vector<const Axiom*> plain_equalities(const ModulePtr& module, Engine& engine) {
  if (!module->signature().builtin_operator(Builtin::Implies)) return {};
  const std::vector<const Axiom*> doubtful = doubtful_equalities(*module);
  if (doubtful.empty()) return {};
  Bench trial(module, engine, doubtful);
  TermPool& terms = trial.reading.terms();
  Prover prover(trial, {.uses_hypotheses = false, .consequences_before = 0});
  std::vector<const Axiom*> plain;
  for (const Equation* axiom : trial.reading.equations().axioms()) {
    if (!contains(doubtful, axiom->written)) continue;
    const auto on_unknowns = [&](Id term) { return terms.reshape(term, Shape::Variable, Shape::Unknown); };
    const Sequent implies_identity{{on_unknowns(axiom->condition), terms.holds(on_unknowns(axiom->rhs))},
                                   on_unknowns(axiom->lhs)};
    try {
      if (prover.prove(implies_identity, {limits::kCasesForCondition, false, false})) plain.push_back(axiom->written);
    } catch (const GiveUp&) {
      continue;  // It stays doubtful.
    }
  }
  return plain;
}

}  // namespace doppio::solve

#include "explore/temporal/model_checker.h"

#include "explore/temporal/checker.h"

namespace doppio::temporal {

CheckResult model_check(Engine& engine, const StateSpace::Subject& subject, const Expr& start, FormulaId formula) {
  CheckResult result;
  engine.run(subject.module, {}, [&](Machine& machine, Term* frame) {
    result = {};
    Checker<StateSpace> checker(subject.formulas, machine, frame, subject);
    try {
      result.holds = checker.decide(checker.add(start), formula, result.traces);
    } catch (const Obstacle& obstacle) {
      result.obstacle = obstacle;
      result.traces.clear();
    }
    result.states = checker.size();
    if (result.states <= kMostPicturedStates) result.graph = checker.graph();
  });
  return result;
}

}  // namespace doppio::temporal

#include "explore/temporal/model_checker.h"

#include <cassert>

#include "explore/temporal/path_check.h"

namespace doppio::temporal {
namespace {

class ModelChecker final : public StateSpace {
 public:
  ModelChecker(Machine& machine, Term* frame, const Subject& subject)
      : StateSpace(machine, frame, subject), formulas_(subject.formulas) {}

  bool satisfies(StateId state, FormulaId literal) override {
    const FormulaNode& node = formulas_[literal];
    if (!node.is_quantified) return StateSpace::satisfies(state, literal);
    if (node.connective == Connective::All) return !satisfies(state, negation(literal));
    std::unique_ptr<Product>& product = inner_[literal];
    if (!product) product = std::make_unique<Product>(*this, formulas_, node.left);
    return product->has_path(state);
  }

  // Adds the paths that the answer rests on.
  bool decide(StateId state, FormulaId formula, std::vector<Trace>& traces) {
    budget::poll();
    const FormulaNode& node = formulas_[formula];
    switch (node.connective) {
      case Connective::True: return true;
      case Connective::False: return false;
      case Connective::Holds:
      case Connective::Fails: return satisfies(state, formula);
      case Connective::Exists: return find_witness(state, node.left, false, traces);
      case Connective::And: {
        const auto before = static_cast<std::ptrdiff_t>(traces.size());
        if (!decide(state, node.left, traces)) return false;
        const auto middle = static_cast<std::ptrdiff_t>(traces.size());
        if (decide(state, node.right, traces)) return true;
        traces.erase(traces.begin() + before, traces.begin() + middle);
        return false;
      }
      default: return !decide(state, negation(formula), traces);
    }
  }

  StateGraph graph() {
    StateGraph graph;
    for (std::size_t from = 0; from < size(); ++from) {
      const auto state = static_cast<StateId>(from);
      graph.states.push_back(term(state));
      const Steps out = is_expanded(state) ? steps(state) : Steps();
      for (std::size_t i = 0; i < out.targets.size(); ++i)
        graph.edges.push_back({from, index_of(out.targets[i]), action(out.actions[i])});
    }
    return graph;
  }

 private:
  bool find_witness(StateId state, FormulaId formula, bool continues, std::vector<Trace>& traces) {
    const std::optional<Path> path = Product(*this, formulas_, formula).find_path(state);
    if (!path) return false;
    assert(is_fair_witness(*this, formulas_, formula, *path));
    Trace& trace = traces.emplace_back(Trace{.formula = formula, .continues = continues, .loop = path->loop});
    for (const StateId passed : path->states) trace.states.push_back(term(passed));
    for (const ActionId taken : path->actions) trace.actions.push_back(action(taken));
    if (const std::optional<FormulaId> inner =
            path->loop ? std::nullopt : last_quantifier(formula, path->states.back()))
      find_witness(path->states.back(), *inner, true, traces);
    return true;
  }

  // The path formula of an inner `E` that holds where a finite path ends, and is what the formula was waiting for.
  std::optional<FormulaId> last_quantifier(FormulaId formula, StateId end) {
    const FormulaNode& node = formulas_[formula];
    if (!node.is_quantified || node.connective == Connective::All) return std::nullopt;
    budget::poll();
    if (node.connective == Connective::Exists) return satisfies(end, formula) ? std::optional(node.left) : std::nullopt;
    const std::optional<FormulaId> found = last_quantifier(node.right, end);
    return found || node.connective == Connective::Until ? found : last_quantifier(node.left, end);
  }

  const Formulas& formulas_;
  HashMap<FormulaId, std::unique_ptr<Product>> inner_;
};

}  // namespace

CheckResult model_check(Engine& engine, const StateSpace::Subject& subject, const Expr& start, FormulaId formula) {
  CheckResult result;
  engine.run(subject.module, {}, [&](Machine& machine, Term* frame) {
    result = {};
    ModelChecker checker(machine, frame, subject);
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

// The method of model_checker.h, on any `Structure` that can also show its states and actions.
#pragma once

#include <cassert>

#include "explore/temporal/model_checker.h"
#include "explore/temporal/path_check.h"

namespace doppio::temporal {

template <class Space>
class Checker final : public Space {
 public:
  template <class... Args>
  explicit Checker(const Formulas& formulas, Args&&... args)
      : Space(std::forward<Args>(args)...), formulas_(formulas) {}

  bool satisfies(StateId state, FormulaId literal) override {
    const FormulaNode& node = formulas_[literal];
    if (!node.is_quantified) return Space::satisfies(state, literal);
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
    for (std::size_t from = 0; from < this->size(); ++from) {
      const auto state = static_cast<StateId>(from);
      graph.states.push_back(this->term(state));
      const Structure::Steps out = this->is_expanded(state) ? this->steps(state) : Structure::Steps();
      for (std::size_t i = 0; i < out.targets.size(); ++i)
        graph.edges.push_back({from, index_of(out.targets[i]), this->action(out.actions[i])});
    }
    return graph;
  }

 private:
  bool find_witness(StateId state, FormulaId formula, bool continues, std::vector<Trace>& traces) {
    const std::optional<Path> path = Product(*this, formulas_, formula).find_path(state);
    if (!path) return false;
    assert(is_fair_witness(*this, formulas_, formula, *path));
    Trace& trace = traces.emplace_back(Trace{.formula = formula, .continues = continues, .loop = path->loop});
    for (const StateId passed : path->states) trace.states.push_back(this->term(passed));
    for (const ActionId taken : path->actions) trace.actions.push_back(this->action(taken));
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

}  // namespace doppio::temporal

#include "logic/evaluation.h"

#include "module/theory.h"

namespace doppio::logic {

bool is_tried_too_early(const Equations& equations, SymbolId id) {
  const TermPool& terms = equations.values().terms();
  const Symbol& symbol = terms.signature().symbol(id);
  if (!symbol.attributes.strategy || symbol.builtin() != Builtin::None || terms.is_assoc(id)) return false;
  const std::vector<int>& strategy = *symbol.attributes.strategy;
  const auto top = std::ranges::find(strategy, 0);
  if (top == strategy.end()) return !equations.definitions(id).empty();
  for (std::size_t place = 0; place < symbol.arity(); ++place) {
    if (std::find(strategy.begin(), top, static_cast<int>(place) + 1) != top) continue;
    const bool is_ever_evaluated =
        std::find(std::find(top, strategy.end(), static_cast<int>(place) + 1), strategy.end(), 0) != strategy.end();
    bool is_inspected = false;
    for (const Equation* equation : equations.definitions(id)) {
      const Exprs& args = equation->written->lhs.args();
      const Expr& pattern = args[place];
      if (pattern.is_variable() && is_inspected) return true;
      // A constructor with equations would match before those have been tried.
      const auto is_reducible = [&](const Expr& part) {
        return part.is_application() && equations.values().vocabulary().is_reducible(terms.signature().symbol_of(part));
      };
      if (any_subterm(pattern, is_reducible)) return true;
      is_inspected |= !pattern.is_variable() ||
                      !terms.sorts().leq(symbol.top().arguments[place], terms.sorts().id(pattern.sort())) ||
                      std::ranges::count_if(args, [&](const Expr& arg) { return occurs_in(pattern, arg); }) > 1;
    }
    if (is_inspected && !is_ever_evaluated) return true;
  }
  return false;
}

bool may_hold_a_call(const Values& values, SymbolId constructor, const Exprs& terms) {
  const Vocabulary& vocabulary = values.vocabulary();
  const Signature& signature = vocabulary.signature();
  const std::optional<std::vector<int>>& strategy = signature.symbol(constructor).attributes.strategy;
  if (!strategy) return false;
  const auto is_call = [&](const Expr& part) {
    return part.is_application() && !vocabulary.is_constructor(signature.symbol_of(part));
  };
  const auto holds_a_call = [&](const Expr& part) {
    if (!part.is_application() || signature.symbol_of(part) != constructor) return false;
    for (std::size_t place = 0; place < part.args().size(); ++place) {
      if (!contains(*strategy, static_cast<int>(place) + 1) && any_subterm(part.arg(place), is_call)) return true;
    }
    return false;
  };
  Exprs all = terms;
  for (const Axiom* axiom : vocabulary.module().all_axioms()) all.insert(all.end(), {axiom->rhs, axiom->condition});
  return std::ranges::any_of(all, [&](const Expr& term) { return any_subterm(term, holds_a_call); });
}

bool matches_ambiguously(const Values& values, const Equation& equation) {
  TermPool& terms = values.terms();
  std::vector<Id> loose;
  for (const Replacement& match : equation.matches) {
    terms.collect(
        match.from,
        [&](Id part) {
          const Node& node = terms[part];
          if (node.shape != Shape::Application || !node.has_variables) return false;
          // A sequence with one splice is cut in one way.
          const auto splices =
              std::ranges::count_if(node.args, [&](Id arg) { return values.is_splice(node.symbol, arg); });
          return terms.is_comm(node.symbol) || values.is_reducible(part) || splices > 1;
        },
        loose);
  }
  const auto is_bound = [&](Id variable) {
    return terms.occurs(variable, equation.lhs) || std::ranges::any_of(equation.matches, [&](const Replacement& match) {
             return terms.occurs(variable, match.from);
           });
  };
  return !loose.empty() || !std::ranges::all_of(terms.leaves(equation.condition, Shape::Variable), is_bound);
}

bool has_behavioural_equation(const Equations& equations, SortId sort) {
  const TermPool& terms = equations.values().terms();
  return terms.sorts().is_hidden(sort) && std::ranges::any_of(equations.all(), [&](const Equation& equation) {
           return equation.axiom.behavioural && terms.sorts().same_kind(terms[equation.lhs].sort, sort);
         });
}

}  // namespace doppio::logic

#include "logic/reading.h"

#include <fmt/format.h>

#include "logic/equality.h"
#include "module/theory.h"
#include "support/diagnostic.h"

namespace doppio::logic {
namespace {

ModulePtr with_booleans(ModulePtr module) {
  if (!module->signature().builtin_operator(Builtin::Implies))
    throw Error({}, fmt::format("a proof needs BOOL, which {} does not import", quote(module->title)));
  return module;
}

// Whether some call of a suspect is left as it is, by all its equations or by all but a single conditional one. With
// several conditions it is rather a function whose cases the conditions divide.
bool leaves_calls_over(const Vocabulary& vocabulary, TermPool& terms, SymbolId suspect) {
  const Values values(vocabulary, terms);
  std::deque<Equation> store;
  EquationList equations;
  for (const Axiom* axiom : vocabulary.module().theory().axioms(suspect)) {
    if (axiom->is_transition() || !axiom->executable || vocabulary.is_assumption(*axiom)) continue;
    Equation& equation = store.emplace_back(read_equation(values, *axiom));
    equation.exclusion = exclusion_of(values, equation.axiom, equation.lhs);
    if (terms.has_head(equation.lhs, suspect)) equations.push_back(&equation);
  }
  // Equations that only give an argument back say when an action does nothing, and leave it as it is otherwise.
  const bool only_skips = std::ranges::all_of(
      equations, [&](const Equation* equation) { return terms[equation->rhs].shape == Shape::Variable; });
  const Unlisted unlisted = vocabulary.is_loose(suspect) && !only_skips ? Unlisted::AreUnknown : Unlisted::AreGaps;
  // An observer has a conditional equation for an action, which gives its state back where the condition fails.
  const auto may_skip = [&](Id arg) {
    const Node& node = terms[arg];
    if (node.shape != Shape::Application || !vocabulary.is_reducible(node.symbol) || terms.is_assoc(node.symbol) ||
        terms.sorts().same_kind(node.sort, terms.signature().symbol(suspect).top().result))
      return false;
    return std::ranges::all_of(vocabulary.module().theory().axioms(node.symbol),
                               [](const Axiom* axiom) { return axiom->condition && axiom->rhs.is_variable(); });
  };
  const auto is_left_over = [&](const Gap& gap) {
    return gap.equations == 0 || (gap.equations == 1 && std::ranges::none_of(terms[gap.call].args, may_skip));
  };
  return std::ranges::any_of(general_calls(values, suspect), [&](Id call) {
    const bool has_cases =
        std::ranges::any_of(terms[call].args, [&](Id arg) { return !values.cases(terms[arg].sort).empty(); });
    return std::ranges::any_of(find_gaps(values, call, equations, has_cases ? unlisted : Unlisted::AreGaps),
                               is_left_over);
  });
}

Vocabulary settled_vocabulary(const Module& module, TermPool& terms) {
  Vocabulary vocabulary(module);
  for (bool grew = true; std::exchange(grew, false);) {
    for (const SymbolId suspect : vocabulary.suspects()) {
      if (vocabulary.is_constructor(suspect) || !leaves_calls_over(vocabulary, terms, suspect)) continue;
      vocabulary.convict(suspect);
      grew = true;
    }
  }
  return vocabulary;
}

}  // namespace

Reading::Reading(ModulePtr module, Calculator calculator, std::span<const Axiom* const> plain)
    : module_(with_booleans(std::move(module))),
      calculator_(std::move(calculator)),
      terms_(module_->signature(), coarse_sorts(*module_, plain)),
      vocabulary_(settled_vocabulary(*module_, terms_)),
      values_(vocabulary_, terms_),
      equations_(values_),
      overlaps_(equations_),
      recursions_(equations_, overlaps_),
      conditions_(module_, equations_, overlaps_, recursions_) {}

void Reading::activate() const { static_cast<void>(module_->theory()); }

}  // namespace doppio::logic

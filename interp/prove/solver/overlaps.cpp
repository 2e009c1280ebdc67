// When an equation may be applied out of its turn. CafeOBJ tries equations in order, so a later one may be a
// catch-all that is false of the instances that an earlier one takes.
#include <fmt/core.h>

#include "prove/solver/symbolic_matcher.h"
#include "syntax/printer.h"

namespace doppio::symbolic {
namespace {

// A pattern that has the constructors of both, as far as they agree.
Id overlay(TermPool& terms, Id first, Id second) {
  const Node& a = terms[first];
  const Node& b = terms[second];
  if (a.shape == Shape::Variable) return terms.sorts().leq(b.sort, a.sort) ? second : first;
  if (b.shape == Shape::Variable || a.shape != Shape::Application) return first;
  Ids args = a.args;
  if (terms.head(first).attributes.assoc) {
    for (const Id part : terms.elements(a.symbol, second)) args.push_back(part);
  } else if (terms.has_head(second, a.symbol)) {
    for (std::size_t i = 0; i < args.size(); ++i) args[i] = overlay(terms, a.args[i], b.args[i]);
  }
  return terms.with_args(first, std::move(args));
}

// Whether some way to apply `equation` to the ground `call` gives another value than `call` has.
bool disagrees(Normaliser& normaliser, const Equation& equation, Id call) {
  TermPool& terms = normaliser.terms();
  const Id value = normaliser.normalise(call).term;
  SymbolicMatcher matcher(normaliser, SymbolicMatcher::Doubts::Ignore);
  return matcher.match_call(equation.lhs, call, [&] {
    const Id holds = terms.implies(terms.replace(equation.condition, matcher.bindings()),
                                   terms.same(value, matcher.instance(equation.rhs)));
    return normaliser.normalise(holds).term == Id::False;
  });
}

}  // namespace

bool Specification::is_reliable(SymbolId symbol, Equation& equation) {
  // Random collections grow exponentially with their depth.
  const unsigned depths = equation.has_collection ? 3 : 9;
  const unsigned trials = 8 * depths;
  if (equation.axiom->from_prelude || equation.is_assumption) return true;
  if (equation.reliable) return *equation.reliable;
  equation.reliable = false;
  Ids patterns{equation.lhs, equation.lhs};
  for (const Equation& other : equations(symbol)) {
    if (&other == &equation) continue;
    for (const Id pattern :
         {other.lhs, overlay(terms_, equation.lhs, other.lhs), overlay(terms_, other.lhs, equation.lhs)})
      add_unique(patterns, pattern);
  }
  std::mt19937 random;
  Normaliser normaliser(*this, Normaliser::Mode::Concrete);
  for (const Id pattern : patterns) {
    const std::vector<Id> variables = terms_.leaves(pattern, Shape::Variable);
    for (unsigned trial = 0; trial < (variables.empty() ? 1 : trials); ++trial) {
      Replacements values;
      for (const Id variable : variables)
        values.push_back({variable, random_value(terms_[variable].sort, random,
                                                 is_collection(terms_[variable].sort) ? trial % 3 : trial % depths)});
      if (std::ranges::find(values, Id::None, &Replacement::to) != values.end()) continue;
      try {
        const Id call = terms_.replace(pattern, values);
        if (disagrees(normaliser, equation, call)) return false;
        // Idempotence and the equations of constructors change the arguments before any match.
        const Id as_written = terms_.implies(equation.condition, terms_.same(equation.lhs, equation.rhs));
        if (pattern == equation.lhs && normaliser.normalise(terms_.replace(as_written, values)).term == Id::False)
          return false;
      } catch (const GiveUp&) {
        return false;
      }
    }
  }
  equation.reliable = true;
  return true;
}

bool Specification::may_overtake(SymbolId symbol, Equation& equation, Equation& earlier) {
  if (equation.rhs == earlier.rhs && terms_[equation.rhs].is_ground()) return true;
  if (earlier.axiom->from_prelude || earlier.is_assumption) return true;
  if (earlier.has_call) {
    // `earlier` comes first on its own instances, so it is `equation` that shows a disagreement.
    if (!is_reliable(symbol, earlier) || !is_reliable(symbol, equation)) return false;
    trust(symbol);
    return true;
  }
  const auto is_variable = [&](Id arg) { return terms_[arg].shape == Shape::Variable; };
  const Ids& args = terms_[equation.lhs].args;
  const bool takes_all =
      std::ranges::all_of(args, is_variable) && terms_.leaves(equation.lhs, Shape::Variable).size() == args.size();
  const bool is_catch_all = equation.axiom->otherwise || (takes_all && equation.condition == Id::True);
  if (is_catch_all || (earlier.condition != Id::True && !equation.has_call)) return false;
  const std::span<Equation> all = equations(symbol);
  if (!equation.redundant) {
    equation.redundant = false;
    const std::span<Equation> before = all.first(static_cast<std::size_t>(&equation - all.data()));
    equation.redundant = equation.has_call || covers(equation.lhs, before);
  }
  if (*equation.redundant) {
    if (!is_reliable(symbol, equation)) return false;
    trust(fmt::format("`{}` follows from the equations before it", Printer(*module_).axiom(*equation.axiom)));
    return true;
  }
  // Equations that take one element at a time out of a collection overlap, and have to agree.
  return equation.has_collection && earlier.condition == Id::True && is_reliable(symbol, equation);
}

}  // namespace doppio::symbolic

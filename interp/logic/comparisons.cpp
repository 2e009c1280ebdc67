#include "logic/comparisons.h"

#include "logic/equality.h"
#include "logic/gaps.h"
#include "logic/matcher.h"
#include "logic/unifier.h"
#include "module/theory.h"
#include "term/expr_theory.h"

namespace doppio::logic {
namespace {

// The side of an equality that is no variable, if the other one is.
Id call_side(const TermPool& terms, Id equality) {
  const Ids& sides = terms[equality].args;
  const std::size_t side = terms[sides[0]].shape == Shape::Variable ? 1 : 0;
  return terms[sides[side]].shape == Shape::Application && terms[sides[1 - side]].shape == Shape::Variable ? sides[side]
                                                                                                           : Id::None;
}

bool is_evaluated(const Values& values, Id term) {
  return values.terms()[term].shape == Shape::Application && (!values.is_built(term) || values.is_reducible(term));
}

}  // namespace

Id compared_call(const Equations& equations, const Equation& axiom) {
  const Values& values = equations.values();
  TermPool& terms = values.terms();
  if (terms[axiom.lhs].shape != Shape::Same || !axiom.axiom.executable ||
      !has_head(terms.signature(), axiom.axiom.lhs, Builtin::Equals))
    return Id::None;
  const Id call = call_side(terms, axiom.lhs);
  if (call == Id::None) return Id::None;
  const SymbolId symbol = terms[call].symbol;
  // Rewriting would change a constructor with equations before it came to the comparison.
  const auto is_call = [&](Id part) { return is_evaluated(values, part); };
  std::vector<Id> calls;
  terms.collect(axiom.lhs, is_call, calls);
  if (values.vocabulary().role(symbol) != OpRole::Defined || values.vocabulary().is_loose(symbol) ||
      terms.is_assoc(symbol) || calls.size() != 1)
    return Id::None;
  const std::vector<Gap> gaps = find_gaps(values, terms.reshape(call, Shape::Variable, Shape::Unknown),
                                          equations.definitions(symbol), Unlisted::AreGaps);
  return std::ranges::any_of(gaps, [](const Gap& gap) { return gap.equations <= 1; }) ? call : Id::None;
}

EquationList first_to_apply(const Equations& equations, const EquationList& comparisons) {
  TermPool& terms = equations.values().terms();
  EquationList found;
  for (const Equation* comparison : comparisons) {
    const Equation apart = renamed_apart(terms, *comparison);
    // An equality is read in this way only if it has no other call of the operator.
    const auto has_no_other_call = [&](const Replacements& unifier) {
      std::vector<Id> calls;
      terms.collect(
          terms.replace(apart.lhs, unifier),
          [&](Id part) { return terms.has_head(part, terms[call_side(terms, apart.lhs)].symbol); }, calls);
      return calls.size() == 1;
    };
    Theory& theory = equations.values().vocabulary().module().theory();
    for (const Axiom* earlier : theory.axioms(terms.signature().symbol_of(comparison->axiom.lhs))) {
      if (earlier == comparison->written && comparison->condition == Id::True) found.push_back(comparison);
      if (earlier == comparison->written) break;
      if (earlier->from_prelude || !earlier->executable) continue;
      const Unifiers unifiers = unify(terms, apart.lhs, terms.intern(earlier->lhs, Shape::Variable));
      if (std::ranges::any_of(unifiers.all, has_no_other_call) || !unifiers.is_complete) break;
    }
  }
  return found;
}

Expr with_comparisons_made(const Values& values, const EquationList& comparisons, const Expr& term) {
  TermPool& terms = values.terms();
  return replace_subterms(term, [&](const Expr& part) {
    Expr made;
    if (!has_head(terms.signature(), part, Builtin::Equals)) return made;
    const Id equality = terms.intern(part, Shape::Variable);
    for (const Equation* comparison : comparisons) {
      // An undefined call is equal to itself, whatever the equation says.
      const SymbolId partial = terms[call_side(terms, comparison->lhs)].symbol;
      std::vector<Id> calls;
      terms.collect(
          equality, [&](Id inner) { return terms.has_head(inner, partial); }, calls);
      if (made || calls.size() != 1 || terms[equality].shape != Shape::Same ||
          std::ranges::all_of(terms[equality].args, [&](Id side) { return terms.occurs(calls[0], side); }))
        continue;
      Matcher matcher(values, Matcher::Reach::Written);
      matcher.match_call(comparison->lhs, equality, [&] {
        // What the right side drops is evaluated all the same, and has its side conditions.
        std::vector<Id> dropped;
        for (const Replacement& binding : matcher.bindings()) {
          if (!terms.occurs(binding.from, comparison->rhs))
            terms.collect(
                binding.to, [&](Id inner) { return is_evaluated(values, inner); }, dropped);
        }
        if (dropped.empty()) made = terms.to_expr(matcher.instance(comparison->rhs));
        return true;
      });
    }
    return made;
  });
}

std::vector<Sequent> where_defined(const Equations& equations, const Equation& comparison) {
  TermPool& terms = equations.values().terms();
  const Id call = call_side(terms, comparison.lhs);
  std::vector<Sequent> obligations;
  for (const Equation* written : equations.definitions(terms[call].symbol)) {
    const Equation definition = renamed_apart(terms, *written);
    const Unifiers unifiers = unify(terms, call, definition.lhs);
    if (!unifiers.is_complete) return {{{}, Id::False}};
    const Id agree = terms.same(terms.replace(comparison.lhs, {{call, definition.rhs}}), comparison.rhs);
    for (const Replacements& unifier : unifiers.all) {
      const auto instance = [&](Id term) {
        return terms.reshape(terms.replace(term, unifier), Shape::Variable, Shape::Unknown);
      };
      obligations.push_back({{instance(comparison.condition), instance(definition.condition)}, instance(agree)});
    }
  }
  return obligations;
}

}  // namespace doppio::logic

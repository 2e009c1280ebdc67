#include "prove/temporal/precondition.h"

#include "logic/reading.h"
#include "prove/temporal/enabling.h"

namespace doppio::temporal {
namespace {

// Matches patterns against a term over the variables of a shape, and notes what that asks of them.
class Fitter {
 public:
  Fitter(SymbolicSystem& system, const Expr& shape, Precondition& found)
      : system_(system), unknowns_(variables_of(shape)), found_(found) {}

  void fit(const Expr& pattern, const Expr& subject) {
    if (!found_.is_sufficient) return;
    budget::poll();
    if (pattern.is_variable() && !is_bound(pattern)) return bind(pattern, subject);
    if (has_free_head(system_.reading(), pattern) && has_free_head(system_.reading(), subject)) {
      found_.is_sufficient = signature().symbol_of(pattern) == signature().symbol_of(subject);
      for (std::size_t i = 0; i < pattern.args().size() && found_.is_sufficient; ++i)
        fit(pattern.arg(i), subject.arg(i));
    } else if (has_free_head(system_.reading(), pattern) && is_divisible(subject)) {
      found_.needs_constructor = subject;
      found_.is_sufficient = false;
    } else if (std::ranges::all_of(variables_of(pattern), [&](const Expr& variable) { return is_bound(variable); })) {
      found_.conditions.push_back(system_.logic().same(subject, substitute(pattern, values)));
    } else {
      fit_collection(pattern, subject);
    }
  }

  Substitution values;

 private:
  const Signature& signature() { return system_.module()->signature(); }
  [[nodiscard]] bool is_bound(const Expr& variable) const {
    return std::ranges::count(values, variable, &Binding::variable) > 0;
  }
  bool is_divisible(const Expr& term) {
    const SortId sort = signature().sort_of(term);
    return contains(unknowns_, term) && system_.reading().values().is_closed(sort);
  }

  void bind(const Expr& variable, const Expr& subject) {
    if (signature().sorts().leq(signature().sort_of(subject), signature().sort_of(variable)))
      return values.push_back({variable, subject});
    found_.is_sufficient = false;
    if (is_divisible(subject)) found_.needs_constructor = subject;
    if (contains(unknowns_, subject) && subject.sort()->role == SortRole::Nat) found_.needs_sign = subject;
  }

  // Of several matches, one is enough.
  void fit_collection(const Expr& pattern, const Expr& subject) {
    std::optional<Substitution> match;
    system_.engine().match(*system_.module(), pattern, subject, [&](const Substitution& found) {
      match = found;
      return true;
    });
    if (match) {
      for (const Binding& binding : *match) fit(binding.variable, binding.value);
      return;
    }
    found_.is_sufficient = false;
    // Taking a multiset apart would only try one size after another.
    if (signature().symbol(signature().symbol_of(pattern)).is_comm()) return;
    for (const Expr& variable : variables_of(subject)) {
      if (!found_.needs_constructor && is_divisible(variable)) found_.needs_constructor = variable;
    }
  }

  SymbolicSystem& system_;
  Exprs unknowns_;
  Precondition& found_;
};

}  // namespace

Precondition precondition_of(SymbolicSystem& system, const Expr& shape, const Transition& transition,
                             const Region* target) {
  Precondition found;
  const auto is_call = [&](const Expr& part) { return is_evaluated(system.reading(), part); };
  found.is_sufficient = !transition.rule || !any_subterm(transition.rule->axiom->lhs, is_call);
  Fitter rule(system, shape, found);
  rule.fit(transition.before, shape);
  if (!found.is_sufficient) return found;
  // A variable that a pattern before `:=` binds has another value on each step, so it cannot describe a node.
  const Exprs parameters = system.claim().parameters();
  const auto is_local = [&](const Expr& part) {
    return part.is_variable() && !occurs_in(part, transition.before) && !contains(parameters, part);
  };
  for (const Expr& condition : transition.conditions) {
    if (any_subterm(condition, is_local)) {
      found.is_sufficient = false;
    } else {
      found.conditions.push_back(substitute(condition, rule.values));
    }
  }
  if (!target || !found.is_sufficient) return found;
  Fitter arrival(system, shape, found);
  arrival.fit(target->shape, system.simplify(substitute(transition.after, rule.values)));
  if (!found.is_sufficient) return found;
  for (const Expr& constraint : target->constraints) found.conditions.push_back(substitute(constraint, arrival.values));
  return found;
}

}  // namespace doppio::temporal

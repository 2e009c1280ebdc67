#include "prove/citp/overlaps.h"

#include "module/theory.h"
#include "prove/citp/evaluator.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::citp {
namespace {

void bind(Substitution& unifier, const Expr& variable, const Expr& value) {
  for (Binding& binding : unifier) binding.value = substitute(binding.value, {{variable, value}});
  unifier.push_back({variable, value});
}

// A variable is bound only to a term of its sort.
bool unify(const Module& module, const Expr& one, const Expr& other, Substitution& unifier) {
  budget::poll();
  const Expr a = substitute(one, unifier);
  const Expr b = substitute(other, unifier);
  if (equivalent(module.signature(), a, b)) return true;
  for (const auto& [variable, value] : {std::pair(a, b), std::pair(b, a)}) {
    if (!variable.is_variable() || occurs_in(variable, value) || !has_sort(module, value, variable.sort())) continue;
    bind(unifier, variable, value);
    return true;
  }
  const Signature& signature = module.signature();
  if (!a.is_application() || !b.is_application() || signature.symbol_of(a) != signature.symbol_of(b)) return false;
  return std::ranges::equal(a.args(), b.args(),
                            [&](const Expr& x, const Expr& y) { return unify(module, x, y, unifier); });
}

// Unification modulo the attributes and the subsorts that errs towards success: it fails only if two patterns have no
// common instance, and each common instance is an instance of the unifier.
class LooseUnifier {
 public:
  explicit LooseUnifier(const Module& module) : module_(module), signature_(module.signature()) {}

  bool meet(const Expr& one, const Expr& other) {
    budget::poll();
    const Expr a = substitute(one, unifier);
    const Expr b = substitute(other, unifier);
    if (equivalent(signature_, a, b)) return true;
    for (const auto& [variable, value] : {std::pair(a, b), std::pair(b, a)}) {
      if (!variable.is_variable() || occurs_in(variable, value) || !has_sort(module_, value, variable.sort())) continue;
      bind(unifier, variable, value);
      return true;
    }
    if (a.is_variable() || b.is_variable()) return a.is_variable() ? may_take(a, b) : may_take(b, a);
    if (!a.is_application() || !b.is_application() || signature_.symbol_of(a) != signature_.symbol_of(b))
      return may_collapse(a, b) || may_collapse(b, a);
    const Symbol& head = symbol(a);
    if (head.is_assoc() || head.matches_identity()) return !a.is_ground() || !b.is_ground();
    if (!head.is_comm()) return meet_all(a.args(), b.args());
    LooseUnifier straight = *this;
    LooseUnifier crossed = *this;
    const bool meets_straight = straight.meet_all(a.args(), b.args());
    const bool meets_crossed = crossed.meet_all(a.args(), {b.arg(1), b.arg(0)});
    if (meets_straight != meets_crossed) unifier = meets_straight ? straight.unifier : crossed.unifier;
    return meets_straight || meets_crossed;
  }

  Substitution unifier;

 private:
  [[nodiscard]] const Symbol& symbol(const Expr& term) const { return signature_.symbol(signature_.symbol_of(term)); }

  bool meet_all(const Exprs& some, const Exprs& others) {
    return std::ranges::equal(some, others, [&](const Expr& a, const Expr& b) { return meet(a, b); });
  }

  // For a term that cannot be bound to the variable as it stands: whether an instance of it can.
  [[nodiscard]] bool may_take(const Expr& variable, const Expr& term) const {
    const SortOrder& sorts = signature_.sorts();
    const SortId wanted = signature_.sort_of(variable);
    if (term.is_variable()) {
      return std::ranges::any_of(sorts.declared(), [&](const Sort* sort) {
        return sorts.leq(sorts.id(sort), wanted) && sorts.leq(sorts.id(sort), signature_.sort_of(term));
      });
    }
    if (term.is_ground()) return false;
    return may_collapse(term, variable) ||
           std::ranges::any_of(symbol(term).ranks, [&](const Rank& rank) { return sorts.leq(rank.result, wanted); });
  }

  // Whether identity elements for its variables may leave no more of `collection` than `single`.
  [[nodiscard]] bool may_collapse(const Expr& collection, const Expr& single) const {
    if (!collection.is_application() || !symbol(collection).matches_identity()) return false;
    const Symbol& head = symbol(collection);
    Exprs parts = flatten(signature_, signature_.symbol_of(collection), collection);
    std::erase_if(parts, [&](const Expr& part) { return LooseUnifier(*this).meet(part, head.identity()); });
    return parts.empty() || (parts.size() == 1 && LooseUnifier(*this).meet(parts[0], single));
  }

  const Module& module_;
  const Signature& signature_;
};

// Two equations agree if reduction shows it, which proves nothing if that reduction uses a catch-all itself.
class CatchAllSearch {
 public:
  CatchAllSearch(Engine& engine, const Module& module, const Module& context) : engine_(engine), module_(module) {
    for (const Module* layer = &module; layer != &context; layer = layer->base().get()) {
      for (const auto& axiom : layer->own_axioms()) assumed_.insert(axiom.get());
    }
  }

  bool finds_one(const Axiom& axiom) {
    used_.on_rewrite(axiom);
    // Each test may add to the list.
    for (std::size_t next = 0; next < used_.fired.size();) {
      if (is_overridden(*used_.fired[next++])) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] bool defines(const Axiom& axiom) const {
    return axiom.executable && !axiom.from_prelude && !axiom.is_transition() && !assumed_.contains(&axiom) &&
           !has_arbitrary_constant(axiom.lhs);
  }

  bool is_overridden(const Axiom& axiom) {
    if (axiom.otherwise) return true;
    if (!defines(axiom)) return false;
    const std::vector<const Axiom*> rivals = module_.theory().axioms(module_.signature().symbol_of(axiom.lhs));
    return std::any_of(rivals.begin(), std::ranges::find(rivals, &axiom), [&](const Axiom* earlier) {
      return defines(*earlier) && disagree(*earlier, renamed_apart(axiom, *earlier));
    });
  }

  bool disagree(const Axiom& earlier, const Axiom& later) {
    LooseUnifier overlap(module_);
    if (!overlap.meet(earlier.lhs, later.lhs)) return false;
    const Axiom one = instance_of(earlier, overlap.unifier);
    const Axiom other = instance_of(later, overlap.unifier);
    if (equivalent(module_.signature(), one.rhs, other.rhs) || exclude(one.condition, other.condition)) return false;
    const Expr result = normal(one.rhs);
    const Expr rival = result ? normal(other.rhs) : Expr();
    return !rival || !equivalent(module_.signature(), result, rival);
  }

  bool exclude(const Expr& one, const Expr& other) {
    Exprs conditions;
    for (const Expr& condition : {one, other}) {
      if (condition && !has_match(condition)) conditions.push_back(condition);
    }
    const Expr both = conditions.empty() ? Expr() : normal(joined(module_, Builtin::And, conditions));
    return both && is_false(both);
  }

  // Null if the reduction is in doubt, or long: an open term need not have a normal form.
  Expr normal(const Expr& term) {
    constexpr std::uint64_t kRewrites = 1000;
    try {
      const Reduction reduction =
          engine_.reduce(module_, term, {.counted = true, .observer = &used_, .rewrite_limit = kRewrites});
      return reduction.doubts.empty() && !has_match(term) ? reduction.result : Expr();
    } catch (const Stopped& stopped) {
      if (stopped.reason() != StopReason::Steps) throw;
      return {};
    }
  }

  Engine& engine_;
  const Module& module_;
  HashSet<const Axiom*> assumed_;
  FiredEquations used_;
};

}  // namespace

Axiom renamed_apart(const Axiom& axiom, const Axiom& other) {
  Exprs taken = other.variables();
  for (const Expr& variable : axiom.variables()) add_unique(taken, variable);
  Substitution renaming;
  for (const Expr& variable : axiom.variables()) {
    if (!contains(other.variables(), variable)) continue;
    Expr fresh = variable;
    while (contains(taken, fresh)) fresh = Expr::variable(Name(fresh.name().str() + "'"), fresh.sort());
    renaming.push_back({variable, taken.emplace_back(fresh)});
  }
  return instance_of(axiom, renaming);
}

Axioms overlaps(const Module& module, const Axiom& inner, const Axiom& outer) {
  Axioms pairs;
  any_subterm(outer.lhs, [&](const Expr& part) {
    Substitution unifier;
    if (part.is_variable() || !unify(module, inner.lhs, part, unifier)) return false;
    Axiom pair =
        equation(replace_subterms(outer.lhs, [&](const Expr& each) { return each == part ? inner.rhs : Expr(); }),
                 outer.rhs, "CP");
    pair.condition = inner.condition && outer.condition
                         ? logical(module, Builtin::And, {inner.condition, outer.condition})
                         : (inner.condition ? inner.condition : outer.condition);
    pairs.push_back(instance_of(pair, unifier));
    return false;
  });
  return pairs;
}

bool may_be_catch_all(Engine& engine, const Module& module, const Axiom& axiom, const Module& context) {
  return CatchAllSearch(engine, module, context).finds_one(axiom);
}

}  // namespace doppio::citp

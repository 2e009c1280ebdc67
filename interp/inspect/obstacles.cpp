#include "inspect/obstacles.h"

#include "inspect/focus.h"
#include "module/identity.h"
#include "module/theory.h"
#include "prove/cover/fit.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::inspect {
namespace {

constexpr std::size_t kMostStuckTerms = 60;
constexpr std::uint64_t kMostRewrites = 1'000'000;

bool have_one_free_head(const Signature& signature, const Expr& a, const Expr& b) {
  if (!a.is_application() || !b.is_application() || signature.symbol_of(a) != signature.symbol_of(b)) return false;
  const Symbol& symbol = signature.symbol(signature.symbol_of(a));
  return !symbol.is_assoc() && !symbol.is_comm();
}

// The outermost places at which a pattern and a term stop having the same free operators.
void align(const Signature& signature, const Expr& pattern, const Expr& term, Substitution& facing) {
  budget::poll();
  if (!have_one_free_head(signature, pattern, term)) return facing.push_back({pattern, term});
  for (std::size_t i = 0; i < term.args().size(); ++i) align(signature, pattern.arg(i), term.arg(i), facing);
}

}  // namespace

Expr try_reduce(Engine& engine, const Module& module, const Expr& term) {
  constexpr double kMostSymbols = 100'000;
  try {
    const Reduction reduction =
        engine.reduce(module, term, {.rewrite_limit = kMostRewrites, .symbol_limit = kMostSymbols});
    return reduction.omitted_size > 0 ? Expr() : reduction.result;
  } catch (const Stopped& stopped) {
    if (stopped.reason() != StopReason::Steps) throw;
    return {};
  }
}

bool is_connective(const Expr& term) {
  return term.is_application() && term.op()->builtin() >= Builtin::True && term.op()->builtin() <= Builtin::Conjunction;
}

bool Obstacles::is_built(const Expr& term) const {
  return term.is_literal() || (term.is_application() && generators_.is_constructor(term.op()));
}

bool Obstacles::matches(const Expr& pattern, const Expr& term) {
  bool matched = false;
  engine_.match(module_, pattern, term, [&](const Substitution& /*bindings*/) { return matched = true; });
  return matched;
}

// In `eq pc(s,i) = cs . eq i = j .` the first equation never sees its left side.
std::optional<NearMiss> Obstacles::find_shadow(const Axiom& axiom, const Expr& term) {
  std::optional<NearMiss> shadow;
  const Expr normal = replace_subterms(axiom.lhs, [&](const Expr& part) {
    if (part.is(axiom.lhs) || !part.is_ground()) return Expr();
    Expr value = try_reduce(engine_, module_, part);
    if (!value || equivalent(module_.signature(), value, part)) return part;
    if (!shadow) shadow = {&axiom, NearMiss::Kind::Shadowed, part, value};
    return value;
  });
  return shadow && matches(normal, term) ? shadow : std::nullopt;
}

NearMiss Obstacles::compare_shapes(const Axiom& axiom, const Expr& term) {
  using Kind = NearMiss::Kind;
  const Signature& signature = module_.signature();
  // What is not built by constructors could be any value, so `Fit` gets a variable for it.
  Substitution unknowns;
  const ValuePattern subject{replace_subterms(term, [&](const Expr& part) {
    if (part.is(term) || is_built(part) || (is_connective(part) && part.args().empty())) return Expr();
    if (const auto known = std::ranges::find(unknowns, part, &Binding::value); known != unknowns.end())
      return known->variable;
    return unknowns
        .emplace_back(Binding{generators_.new_variable(signature.sorts().sort(signature.sort_of(part))), part})
        .variable;
  })};
  Fit fit(generators_, subject);
  const bool may_match = fit.may_match(subject.term, axiom.lhs);
  if (may_match && !fit.splits.empty())
    return {&axiom, Kind::NeedsForm, substitute(fit.splits[0].variable, unknowns), fit.splits[0].other};

  Substitution facing;
  align(signature, axiom.lhs, term, facing);
  const auto mismatch =
      std::ranges::find_if(facing, [&](const Binding& pair) { return !matches(pair.variable, pair.value); });
  if (mismatch != facing.end()) return {&axiom, Kind::Differs, mismatch->value, mismatch->variable};
  for (const Binding& pair : facing) {
    const Expr& first = std::ranges::find(facing, pair.variable, &Binding::variable)->value;
    if (!equivalent(signature, first, pair.value)) return {&axiom, Kind::NeedsEqual, first, pair.value};
  }
  return {&axiom, Kind::Differs, term, axiom.lhs};
}

NearMiss Obstacles::compare(const Axiom& axiom, const Expr& term) {
  using Kind = NearMiss::Kind;
  std::vector<Expr> conditions;
  if (const std::optional<RuleMatch> match = match_rule(engine_, module_, axiom, term)) {
    if (axiom.is_transition()) return {&axiom, Kind::Transition};
    if (!axiom.executable) return {&axiom, Kind::NotExecutable};
    const auto is_this_match = [&](const Substitution& identities) {
      return std::ranges::all_of(identities, [&](const Binding& identity) {
        return substitute(identity.variable, match->bindings) == identity.value;
      });
    };
    if (std::ranges::any_of(looping_instances(module_.signature(), axiom), is_this_match))
      return {&axiom, Kind::WouldLoop};
    if (!axiom.condition) return {&axiom, Kind::Withheld};
    conditions.push_back(match->condition);
  } else {
    const std::optional<NearMiss> shadow = find_shadow(axiom, term);
    return shadow ? *shadow : compare_shapes(axiom, term);
  }
  // A collection may match in several ways, each with a condition of its own.
  engine_.match(module_, axiom.lhs, term, [&](const Substitution& bindings) {
    add_unique(conditions, substitute(axiom.condition, bindings));
    return conditions.size() == kMostStuckTerms;
  });
  for (const Expr& condition : conditions) {
    const Expr value = try_reduce(engine_, module_, condition);
    if (value && has_builtin_head(value, Builtin::True)) return {&axiom, Kind::Withheld};
    if (!value || !has_builtin_head(value, Builtin::False)) return {&axiom, Kind::Undecided, value ? value : condition};
  }
  return {&axiom, Kind::False, conditions[0]};
}

std::optional<StuckTerm> Obstacles::diagnose(const Expr& term) {
  using Kind = StuckTerm::Kind;
  const Signature& signature = module_.signature();
  const SortOrder& sorts = signature.sorts();
  const SymbolId id = signature.symbol_of(term);
  if (has_builtin_head(term, Builtin::If)) return StuckTerm{term, Kind::Conditional};
  if (is_connective(term)) return std::nullopt;
  if (sorts.is_error(signature.sort_of(term))) {
    for (std::size_t i = 0; i < term.args().size(); ++i) {
      const SortId given = signature.sort_of(term.arg(i));
      const SortId wanted = signature.symbol(id).top().arguments[i];
      if (sorts.is_error(given)) return std::nullopt;
      if (wanted != SortId::Universal && !sorts.leq(given, wanted))
        return StuckTerm{term, Kind::IllSorted, {}, term.arg(i), sorts.sort(wanted)};
    }
  }

  const bool is_equality = has_builtin_head(term, Builtin::Equals);
  StuckTerm stuck{term, Kind::Call};
  if (is_equality) stuck.kind = is_built(term.arg(0)) && is_built(term.arg(1)) ? Kind::Constructors : Kind::Equality;
  for (const Axiom* axiom : module_.theory().axioms(id)) {
    if (axiom->from_prelude || axiom->derived) continue;
    NearMiss miss = compare(*axiom, term);
    // Assumptions about other terms, and the equalities of other sorts, are beside the point.
    const bool is_assumption = axiom->lhs.is_ground() && any_subterm(axiom->lhs, [&](const Expr& part) {
                                 return generators_.is_arbitrary(part);
                               });
    const bool is_far = miss.kind == NearMiss::Kind::Differs || miss.kind == NearMiss::Kind::NeedsForm;
    if (is_far && (is_assumption || is_equality || axiom->is_transition() || !axiom->executable)) continue;
    stuck.misses.push_back(std::move(miss));
  }
  std::ranges::stable_sort(stuck.misses, {}, &NearMiss::kind);
  // A constructor term is a value, unless an equation was about to change it.
  const bool is_value = is_built(term) || (term.args().empty() && generators_.is_arbitrary(term));
  if (is_value) {
    std::erase_if(stuck.misses, [](const NearMiss& miss) {
      return miss.kind != NearMiss::Kind::Undecided && miss.kind != NearMiss::Kind::Transition &&
             miss.kind != NearMiss::Kind::NotExecutable;
    });
  }
  if (stuck.misses.empty() && is_value && !signature.is_boolean(term)) return std::nullopt;
  return stuck;
}

void Obstacles::examine(const Expr& term, bool is_lazy) {
  budget::poll();
  if (!term.is_application() || stuck_.size() >= kMostStuckTerms || !seen_.insert(term).second) return;
  if (!is_connective(term) && !is_built(term) && is_lazy) {
    const Expr value = try_reduce(engine_, module_, term);
    if (value && !equivalent(module_.signature(), value, term))
      return stuck_.push_back({term, StuckTerm::Kind::Unevaluated});
  }
  // The branches of a conditional have not been evaluated.
  for (const Expr& arg : std::span(term.args()).first(has_builtin_head(term, Builtin::If) ? 1 : term.args().size()))
    examine(arg, is_lazy || (term.op()->attributes.strategy && term.op()->builtin() == Builtin::None));
  const std::optional<StuckTerm> stuck = diagnose(term);
  if (!stuck) return;
  stuck_.push_back(*stuck);
  for (const NearMiss& miss : stuck->misses) {
    if (miss.kind == NearMiss::Kind::Undecided) examine(miss.part);
  }
}

}  // namespace doppio::inspect

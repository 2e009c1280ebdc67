#include "prove/citp/evaluator.h"

#include <gmpxx.h>

#include "prove/search_watch.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::citp {
namespace {

struct FiredEquations final : Observer {
  void on_rewrite(const Axiom& axiom) override {
    if (!axiom.from_prelude && seen.insert(&axiom).second) fired.push_back(&axiom);
  }
  HashSet<const Axiom*> seen;
  std::vector<const Axiom*> fired;
};

struct Comparison {
  Expr lower;
  Expr upper;
  bool strict;
};

std::optional<Comparison> comparison_in(const Signature& signature, const Axiom& axiom) {
  if (axiom.condition || axiom.is_transition() || axiom.lhs.args().size() != 2 || !axiom.lhs.is_ground() ||
      !(is_true(axiom.rhs) || is_false(axiom.rhs))) {
    return std::nullopt;
  }
  const Builtin head = signature.symbol(signature.symbol_of(axiom.lhs)).builtin();
  const bool rising = head == Builtin::Less || head == Builtin::LessEqual;
  if (!rising && head != Builtin::Greater && head != Builtin::GreaterEqual) return std::nullopt;
  // A term of an error sort need not be a number, so it need not be ordered.
  if (signature.sorts().is_error(signature.sort_of(axiom.lhs))) return std::nullopt;
  const bool affirmed = is_true(axiom.rhs);
  const std::size_t lower = rising == affirmed ? 0 : 1;
  return Comparison{axiom.lhs.arg(lower), axiom.lhs.arg(1 - lower),
                    (head == Builtin::Less || head == Builtin::Greater) == affirmed};
}

bool is_number(const Expr& term) {
  return term.is_literal() &&
         (term.literal_kind() == LiteralKind::Integer || term.literal_kind() == LiteralKind::Rational);
}

void add_conjuncts(const Expr& condition, Exprs& parts) {
  budget::poll();
  if (!has_builtin_head(condition, Builtin::Conjunction)) return parts.push_back(condition);
  for (const Expr& part : condition.args()) add_conjuncts(part, parts);
}

}  // namespace

bool has_match(const Expr& term) {
  return any_subterm(term, [](const Expr& part) { return has_builtin_head(part, Builtin::Match); });
}

Expr logical(const Module& module, Builtin builtin, Exprs args) {
  const Operator* op = module.signature().builtin_operator(builtin);
  if (!op) throw Error({}, "this step of a proof needs BOOL, which the module does not import");
  return Expr::application(op, std::move(args));
}

Expr formula_of(const Module& module, const Axiom& axiom, Expr equality) {
  const Expr claim = is_true(axiom.rhs)    ? axiom.lhs
                     : is_false(axiom.rhs) ? logical(module, Builtin::Not, {axiom.lhs})
                     : equality            ? std::move(equality)
                                           : logical(module, Builtin::Equals, {axiom.lhs, axiom.rhs});
  return axiom.condition ? logical(module, Builtin::Implies, {axiom.condition, claim}) : claim;
}

Expr Evaluator::normal(const Expr& term, bool with_transitions) {
  FiredEquations observer;
  const Reduction reduction = tools_.engine.reduce(
      *module_, term,
      {.transitions = with_transitions, .counted = true, .observer = &observer, .rewrite_limit = tools_.rewrite_limit});
  // If the engine kept only the first doubts, dispelling those says nothing of the rest.
  const bool all_listed = tools_.engine.machine().wants_doubts();
  const Printer printer(*module_);
  const bool is_on_pattern = !reduction.doubts.empty() && searches_from_pattern(term);
  trace.is_on_pattern |= is_on_pattern;
  for (const Doubt& doubt : reduction.doubts) {
    if (is_on_pattern &&
        (doubt.kind != Doubt::Kind::Comparison || (doubt.term.args().empty() && doubt.other.args().empty())))
      continue;
    if (!all_listed || !is_dispelled(doubt)) add_unique(trace.doubts, tools_.describe_doubt(printer, doubt));
  }
  if (has_match(term) && !is_true(reduction.result)) {
    add_unique(trace.doubts,
               "a `:=` in " + quote(printer.term(term)) + " may have been taken for false, which is not known");
  }
  trace.add({.doubts = {}, .fired = std::move(observer.fired)});
  return reduction.result;
}

bool Evaluator::searches_from_pattern(const Expr& term) const {
  Exprs patterns;
  const auto is_doubtful = [&](const SeenSearch& search) {
    return search.denies_steps &&
           (!search.undecided.empty() || !search.target.is_variable() || !contains(patterns, search.start));
  };
  const auto watch = [&](Override override) {
    return watch_searches(tools_.engine, *module_, term, override, is_doubtful);
  };
  const std::vector<SeenSearch> seen = watch(Override::None).searches;
  if (seen.empty() || !std::ranges::all_of(seen, &SeenSearch::is_one_step)) return false;
  for (const Axiom* rule : logic::rules_of(*module_)) {
    for (const SeenSearch& search : seen)
      tools_.engine.match(*module_, rule->lhs, search.start,
                          [&](const Substitution&) { return add_unique(patterns, search.start), true; });
  }
  return std::ranges::none_of(seen, is_doubtful) ||
         (watch(Override::Opposite).holds && watch(Override::Undecided).holds);
}

bool Evaluator::is_dispelled(const Doubt& doubt) const {
  const auto is_cut = [](const Expr& part) { return part.is_literal() && part.value() == "..."; };
  if (doubt.kind != Doubt::Kind::Comparison || any_subterm(doubt.term, is_cut) || any_subterm(doubt.other, is_cut) ||
      !module_->signature().builtin_operator(Builtin::Equals)) {
    return false;
  }
  const Reduction equality = tools_.engine.reduce(
      *module_, logical(*module_, Builtin::Equals, {doubt.term, doubt.other}), {.rewrite_limit = tools_.rewrite_limit});
  return is_false(equality.result) && equality.doubts.empty();
}

Axiom Evaluator::normal(const Axiom& sentence) {
  return sentence.transformed([&](const Expr& part) { return normal(part); });
}

bool Evaluator::holds(const Axiom& sentence) {
  if (sentence.condition && !is_true(sentence.condition)) return false;
  if (equivalent(module_->signature(), sentence.lhs, sentence.rhs)) return true;
  Evaluator trial(tools_, goal_);
  bool met = false;
  if (sentence.is_transition()) {
    const Expr reached = trial.normal(sentence.lhs, true);
    met = equivalent(module_->signature(), reached, sentence.rhs);
  } else if (module_->signature().builtin_operator(Builtin::Equals)) {
    met = is_true(trial.normal(logical(*module_, Builtin::Equals, {sentence.lhs, sentence.rhs})));
  }
  if (met) trace.add(trial.trace);
  return met;
}

std::optional<Axiom> Evaluator::contradiction(const Axioms& assumptions) {
  for (const Axiom& axiom : assumptions) {
    const bool absurd = (is_true(axiom.lhs) && is_false(axiom.rhs)) || (is_false(axiom.lhs) && is_true(axiom.rhs));
    if (!absurd || axiom.is_transition()) continue;
    Evaluator trial(tools_, goal_);
    if (axiom.condition && !is_true(trial.normal(axiom.condition))) continue;
    trace.add(trial.trace);
    return axiom;
  }
  return std::nullopt;
}

bool Evaluator::has_order_cycle(const Axioms& assumptions) {
  enum class Below : std::uint8_t { Unknown, Weakly, Strictly };
  const Signature& signature = module_->signature();
  Exprs terms;
  const auto index = [&](const Expr& term) {
    const auto known =
        std::ranges::find_if(terms, [&](const Expr& other) { return equivalent(signature, term, other); });
    const auto position = static_cast<std::size_t>(known - terms.begin());
    if (position == terms.size()) terms.push_back(term);
    return position;
  };
  std::vector<std::tuple<std::size_t, std::size_t, Below>> arcs;
  for (const Axiom& axiom : assumptions) {
    if (const auto comparison = comparison_in(signature, axiom)) {
      const std::size_t lower = index(comparison->lower);
      arcs.emplace_back(lower, index(comparison->upper), comparison->strict ? Below::Strictly : Below::Weakly);
    }
  }
  const std::size_t size = terms.size();
  std::vector below(size, std::vector(size, Below::Unknown));
  for (const auto& [lower, upper, how] : arcs) below[lower][upper] = std::max(below[lower][upper], how);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      if (is_number(terms[i]) && is_number(terms[j]) && mpq_class(terms[i].value()) < mpq_class(terms[j].value()))
        below[i][j] = Below::Strictly;
    }
  }
  for (std::size_t via = 0; via < size; ++via) {
    budget::poll();
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) {
        if (below[i][via] != Below::Unknown && below[via][j] != Below::Unknown)
          below[i][j] = std::max({below[i][j], below[i][via], below[via][j]});
      }
      if (below[i][i] == Below::Strictly) return true;
    }
  }
  return false;
}

Axioms Evaluator::assumptions_of(const Expr& condition, std::string_view label) {
  Exprs parts;
  add_conjuncts(condition, parts);
  Axioms assumptions;
  for (const Expr& part : parts) {
    const bool matches = has_builtin_head(part, Builtin::Match);
    const bool equates = matches || has_builtin_head(part, Builtin::Equals);
    Expr lhs = normal(equates ? part.arg(0) : part);
    Expr rhs = equates ? normal(part.arg(1)) : logical(*module_, Builtin::True);
    // A rule cannot start with a value, and must not give back its own left side.
    if (equates && (matches || lhs.is_literal() || is_true(lhs) || is_false(lhs) || occurs_in(lhs, rhs)))
      std::swap(lhs, rhs);
    if (!equivalent(module_->signature(), lhs, rhs)) assumptions.push_back(equation(lhs, rhs, label));
  }
  return assumptions;
}

}  // namespace doppio::citp

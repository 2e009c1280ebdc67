#include "prove/cover/state_cover.h"

#include <cassert>

#include "logic/places.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

std::vector<const Axiom*> all_rules(const Module& module) {
  std::vector<const Axiom*> rules = logic::rules_of(module);
  std::erase_if(rules, [](const Axiom* rule) { return !rule->executable; });
  return rules;
}

std::vector<ValuePattern> values_of(std::span<const StatePattern> patterns) {
  std::vector<ValuePattern> values;
  for (const StatePattern& state : patterns) values.push_back(state.pattern);
  return values;
}

// The sort of the variable that a constant stands for; null if it stands for itself. Besides the arbitrary constants
// there are literals: names for values of an open sort, often in a subsort of their own, that no rule tells apart.
const Sort* range_of(const Generators& generators, std::span<const Axiom* const> rules, const Expr& constant) {
  if (!constant.is_application()) return constant.is_literal() ? nullptr : constant.sort();
  if (!constant.args().empty()) return nullptr;
  const Signature& signature = generators.module().signature();
  const SortOrder& sorts = signature.sorts();
  const auto in_a_rule = [&](FunctionRef<bool(const Expr&)> test) {
    return std::ranges::any_of(rules, [&](const Axiom* rule) {
      return any_subterm(rule->lhs, test) || any_subterm(rule->condition, test) || any_subterm(rule->rhs, test);
    });
  };
  if (in_a_rule([&](const Expr& part) { return part == constant; })) return nullptr;
  const Sort* own = constant.op()->result;
  const auto is_name_sort = [&](const Sort* sort) {
    return sort->role == SortRole::None && generators.is_open(sorts.id(sort));
  };
  const Sort* range = generators.is_arbitrary(constant) || is_name_sort(own) ? own : nullptr;
  if (own->role != SortRole::None ||
      in_a_rule([&](const Expr& part) { return part.is_variable() && part.sort() == own; }))
    return range;
  for (const Sort* above : sorts.declared()) {
    if (sorts.leq(sorts.id(range ? range : own), sorts.id(above)) && is_name_sort(above)) range = above;
  }
  return range;
}

// Tells the constants of a state that may have any value from those that an equation singles out.
class Freedom {
 public:
  Freedom(const Generators& generators, std::span<const Axiom* const> rules, const Expr& state,
          std::span<const Axiom* const> cases)
      : generators_(generators), rules_(rules), state_(state), equations_(generators.module().all_axioms()) {
    std::erase_if(equations_, [&](const Axiom* axiom) {
      return axiom->is_transition() || axiom->from_prelude || contains(cases, axiom);
    });
  }

  bool ranges_over(const Expr& constant, const Sort* range) {
    Exprs seen;
    return !constant.is_application() || (is_free(constant, seen) && !is_told_by_sort(constant.op()->result, range));
  }

 private:
  static bool mentions(const Expr& term, const Expr& head) {
    return any_subterm(term, [&](const Expr& part) { return part.op() == head.op(); });
  }

  // Equalities aside, which only say that literals differ.
  [[nodiscard]] bool is_told_by_sort(const Sort* own, const Sort* range) const {
    const SortOrder& sorts = generators_.module().signature().sorts();
    const auto tells = [&](const Expr& part) {
      return part.is_variable() && sorts.leq(sorts.id(own), sorts.id(part.sort())) &&
             !sorts.leq(sorts.id(range), sorts.id(part.sort()));
    };
    return own != range && std::ranges::any_of(equations_, [&](const Axiom* axiom) {
             return !is_equals(axiom->lhs) && any_subterm(axiom->lhs, tells);
           });
  }

  static bool is_equals(const Expr& term) { return term.is_application() && term.op()->name == "_=_"; }

  // `eq (a = b) = false` is in the pattern if both are. Otherwise the one outside needs room to keep out of the way.
  bool only_separates(const Axiom& axiom, Exprs& seen) {
    if (axiom.condition || !is_equals(axiom.lhs) || !has_builtin_head(axiom.rhs, Builtin::False)) return false;
    return std::ranges::all_of(axiom.lhs.args(), [&](const Expr& side) {
      const Sort* range = side.is_application() ? range_of(generators_, rules_, side) : nullptr;
      return range && is_free(side, seen) &&
             (occurs_in(side, state_) || !generators_.is_finite(generators_.module().signature().sorts().id(range)));
    });
  }

  // A name for a state or for a whole check, which no rule or other definition looks at.
  bool only_names(const Axiom& axiom, Exprs& seen) {
    const Expr& name = axiom.lhs;
    if (axiom.condition || !name.is_application() || !std::ranges::all_of(name.args(), &Expr::is_variable))
      return false;
    // A function of a state or of a process could compare its argument with the constant.
    const auto compares = [&](const Expr& part) {
      return part.is_application() && part.op()->arity() == 0 && part.op()->builtin() == Builtin::None &&
             occurs_in(part, state_) && range_of(generators_, rules_, part);
    };
    if (!name.args().empty() && any_subterm(axiom.rhs, compares)) return false;
    const auto uses_it = [&](const Axiom* rule) {
      return mentions(rule->lhs, name) || mentions(rule->condition, name) || mentions(rule->rhs, name);
    };
    return std::ranges::none_of(rules_, uses_it) && is_free(name, seen, &axiom);
  }

  bool is_free(const Expr& head, Exprs& seen, const Axiom* definition = nullptr) {
    budget::poll();
    if (contains(seen, head)) return true;
    seen.push_back(head);
    return std::ranges::all_of(equations_, [&](const Axiom* axiom) {
      if (axiom == definition) return true;
      if (mentions(axiom->lhs, head) || mentions(axiom->condition, head)) return only_separates(*axiom, seen);
      return !mentions(axiom->rhs, head) || only_names(*axiom, seen);
    });
  }

  const Generators& generators_;
  std::span<const Axiom* const> rules_;
  const Expr& state_;
  std::vector<const Axiom*> equations_;
};

// An arbitrary constant that is left in a pattern has some values, but which is not known. The pattern then shows
// nothing to be covered, and nothing that it may hold is missing.
Gaps gaps_among(Engine& engine, const Generators& generators, const Expr& subject, std::vector<ValuePattern> patterns) {
  Gaps gaps = find_gaps(engine, generators, subject, patterns);
  if (gaps.is_covered()) return gaps;
  bool widened = false;
  for (ValuePattern& pattern : patterns) {
    pattern.term = replace_subterms(pattern.term, [&](const Expr& part) {
      if (!generators.is_arbitrary(part)) return Expr();
      widened = true;
      return part.is_application() ? Expr::variable(Name("  $" + part.op()->name.str()), part.op()->result)
                                   : Expr::variable(Name("  $" + part.name().str()), part.sort());
    });
  }
  if (!widened) return gaps;
  gaps = find_gaps(engine, generators, subject, patterns);
  gaps.decided = false;
  return gaps;
}

}  // namespace

StatePattern read_pattern(Engine& engine, const Generators& generators, const Expr& state,
                          std::span<const Axiom* const> cases) {
  const Module& module = generators.module();
  const std::vector<const Axiom*> rules = all_rules(module);
  Freedom freedom(generators, rules, state, cases);
  StatePattern read;
  read.pattern.term = replace_subterms(state, [&](const Expr& part) {
    const Sort* range = range_of(generators, rules, part);
    if (!range || !freedom.ranges_over(part, range)) return Expr();
    const auto known = std::ranges::find(read.constants, part, &Binding::value);
    if (known != read.constants.end()) return known->variable;
    const Expr variable = Expr::variable(Name("  " + std::to_string(read.constants.size())), range);
    return read.constants.emplace_back(Binding{variable, part}).variable;
  });
  const Signature& signature = module.signature();
  // A search from the pattern has the engine compare the constants, so it stands only for the states that agree.
  const Operator* equals = signature.builtin_operator(Builtin::Equals);
  for (std::size_t i = 0; equals && i < read.constants.size(); ++i) {
    for (const Binding& earlier : std::span(read.constants).first(i)) {
      const Binding& later = read.constants[i];
      if (signature.sorts().same_kind(signature.sort_of(earlier.value), signature.sort_of(later.value)) &&
          has_builtin_head(engine.reduce(module, Expr::application(equals, {earlier.value, later.value})).result,
                           Builtin::False))
        read.pattern.distinct.emplace_back(earlier.variable, later.variable);
    }
  }
  return read;
}

SortId state_sort_of(const Module& module, std::span<const StatePattern> patterns) {
  assert(!patterns.empty());
  const Signature& signature = module.signature();
  const SortOrder& sorts = signature.sorts();
  SortId sort = signature.sort_of(patterns.front().pattern.term);
  for (const StatePattern& state : patterns) sort = sorts.join(sort, signature.sort_of(state.pattern.term));
  // A pattern may happen to be of a lower sort, as when it is a collection of one element.
  for (const Axiom* rule : all_rules(module)) {
    const SortId side = signature.sort_of(rule->lhs);
    if (sorts.same_kind(side, sort) && !sorts.is_error(sorts.join(sort, side))) sort = sorts.join(sort, side);
  }
  return sort;
}

std::vector<CoverPart> rules_on(const Generators& generators, SortId sort) {
  const Module& module = generators.module();
  const logic::Reading* reading = generators.reading();
  if (!reading) return {};
  const logic::Steps steps = logic::rule_steps(*reading, module.signature().sorts().sort(sort));
  std::vector<CoverPart> parts;
  for (const Axiom* rule : all_rules(module)) {
    CoverPart part{rule, {}, !contains(steps.uncovered, rule)};
    for (const logic::Step& step : steps.steps) {
      if (step.rule == rule) part.subjects.push_back(step.before);
    }
    if (!part.subjects.empty() || !part.has_all_places) parts.push_back(std::move(part));
  }
  return parts;
}

bool rule_matches(Engine& engine, const Module& module, const CoverPart& part, const ValuePattern& pattern) {
  bool found = false;
  for (const Expr& side : part.subjects)
    engine.match(module, side, pattern.term, [&](const Substitution& /*match*/) { return found = true; });
  return found;
}

CoverPart cover_states(Engine& engine, Generators generators, SortId sort, std::span<const StatePattern> patterns) {
  const Expr any = generators.new_variable(generators.module().signature().sorts().sort(sort));
  return {nullptr, {any}, true, gaps_among(engine, generators, any, values_of(patterns))};
}

std::vector<CoverPart> cover_rules(Engine& engine, const Generators& generators, SortId sort,
                                   std::span<const StatePattern> patterns) {
  const std::vector<ValuePattern> values = values_of(patterns);
  std::vector<CoverPart> parts = rules_on(generators, sort);
  for (CoverPart& part : parts) {
    part.gaps.decided = part.has_all_places;
    for (const Expr& side : part.subjects) {
      const Gaps gaps = gaps_among(engine, generators, side, values);
      part.gaps.missing.insert(part.gaps.missing.end(), gaps.missing.begin(), gaps.missing.end());
      part.gaps.decided &= gaps.decided;
    }
  }
  return parts;
}

std::vector<GeneratedPattern> generate_cover(Engine& engine, const Generators& generators, SortId sort) {
  std::vector<GeneratedPattern> generated;
  std::vector<StatePattern> chosen;
  const auto choose = [&](const Expr& term, const Axiom* rule) {
    generated.push_back({{term}, rule});
    chosen.push_back({{term}, {}});
  };
  for (const CoverPart& part : rules_on(generators, sort)) {
    for (const Expr& side : part.subjects) {
      if (!find_gaps(engine, generators, side, values_of(chosen)).is_covered()) choose(side, part.rule);
    }
  }
  const CoverPart rest = cover_states(engine, generators, sort, chosen);
  for (const ValuePattern& missing : rest.gaps.missing) choose(missing.term, nullptr);
  if (!rest.gaps.decided) choose(rest.subjects[0], nullptr);
  return generated;
}

}  // namespace doppio

#include "prove/cover/state_cover.h"

#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

// The states in which a left side occurs: the side itself, with the rest of a collection, or below constructors.
class Occurrences {
 public:
  Occurrences(const Module& module, Expr side)
      : generators_(module), signature_(module.signature()), side_(std::move(side)) {}

  Exprs within(SortId sort) {
    budget::poll();
    const SortOrder& sorts = signature_.sorts();
    if (contains(path_, sort)) {
      recurring_.push_back(sort);
      return {};
    }
    path_.push_back(sort);
    const Operator* collection = generators_.collection_of(sort);
    Exprs found;
    if (sorts.leq(signature_.sort_of(side_), sort)) found.push_back(side_);
    for (const Operator* op : signature_.operators()) {
      if (op->arity() == 0 || !sorts.leq(sorts.id(op->result), sort) || !generators_.is_constructor(op)) continue;
      if (collection && signature_.symbol_of(op) == signature_.symbol_of(collection)) continue;
      for (std::size_t position = 0; position < op->arity(); ++position) {
        for (const Expr& inner : within(sorts.id(op->arguments[position])))
          found.push_back(placed(op, position, inner));
      }
    }
    path_.pop_back();
    at_any_depth |= contains(recurring_, sort) && !found.empty();
    if (!collection) return found;
    Exprs extended;
    for (const Expr& part : found) extend(collection, sort, part, extended);
    return extended;
  }

  bool at_any_depth = false;  // It occurs below a recursive constructor, so the list is not complete.

 private:
  Expr placed(const Operator* op, std::size_t position, const Expr& inner) {
    Exprs args;
    for (const Sort* argument : op->arguments) args.push_back(generators_.new_variable(argument));
    args[position] = inner;
    return Expr::application(op, std::move(args));
  }

  void extend(const Operator* collection, SortId sort, const Expr& part, Exprs& extended) {
    const SymbolId id = signature_.symbol_of(collection);
    const Symbol& symbol = signature_.symbol(id);
    const Exprs parts = flatten(signature_, id, part);
    const auto is_rest = [&](const Expr& one) {
      std::size_t uses = 0;
      any_subterm(part, [&](const Expr& inner) { return (uses += inner == one ? 1 : 0) > 1; });
      return one.is_variable() && uses == 1 && signature_.sorts().leq(sort, signature_.sort_of(one));
    };
    const auto rest = [&] { return generators_.new_variable(signature_.sorts().sort(sort)); };
    Exprs forms{part};
    const auto add_rest = [&](bool in_front) {
      Exprs longer;
      for (const Expr& form : forms)
        longer.push_back(Expr::application(collection, in_front ? Exprs{rest(), form} : Exprs{form, rest()}));
      if (symbol.matches_identity()) forms.clear();
      forms.insert(forms.end(), longer.begin(), longer.end());
    };
    if (symbol.is_comm() ? std::ranges::none_of(parts, is_rest) : !is_rest(parts.back())) add_rest(false);
    if (!symbol.is_comm() && !is_rest(parts.front())) add_rest(true);
    extended.insert(extended.end(), forms.begin(), forms.end());
  }

  Generators generators_;
  const Signature& signature_;
  Expr side_;
  std::vector<SortId> path_;
  std::vector<SortId> recurring_;
};

std::vector<const Axiom*> all_rules(const Module& module) {
  std::vector<const Axiom*> rules = module.all_axioms();
  std::erase_if(rules, [](const Axiom* axiom) { return !axiom->is_transition() || !axiom->executable; });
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
Gaps gaps_among(Engine& engine, const ModulePtr& module, const Expr& subject, std::vector<ValuePattern> patterns) {
  Gaps gaps = find_gaps(engine, module, subject, patterns);
  if (gaps.is_covered()) return gaps;
  const Generators generators(*module);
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
  gaps = find_gaps(engine, module, subject, patterns);
  gaps.decided = false;
  return gaps;
}

}  // namespace

StatePattern read_pattern(Engine& engine, const Module& module, const Expr& state,
                          std::span<const Axiom* const> cases) {
  const Generators generators(module);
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

std::vector<const Axiom*> rules_on(const Module& module, SortId sort) {
  std::vector<const Axiom*> rules = all_rules(module);
  std::erase_if(rules, [&](const Axiom* rule) { return Occurrences(module, rule->lhs).within(sort).empty(); });
  return rules;
}

bool rule_matches(Engine& engine, const Module& module, SortId sort, const Axiom& rule, const ValuePattern& pattern) {
  bool found = false;
  for (const Expr& side : Occurrences(module, rule.lhs).within(sort)) {
    engine.match(module, side, pattern.term, [&](const Substitution& /*match*/) { return found = true; });
  }
  return found;
}

CoverPart cover_states(Engine& engine, const ModulePtr& module, SortId sort, std::span<const StatePattern> patterns) {
  const Expr any = Generators(*module).new_variable(module->signature().sorts().sort(sort));
  return {nullptr, gaps_among(engine, module, any, values_of(patterns))};
}

std::vector<CoverPart> cover_rules(Engine& engine, const ModulePtr& module, SortId sort,
                                   std::span<const StatePattern> patterns) {
  const std::vector<ValuePattern> values = values_of(patterns);
  std::vector<CoverPart> parts;
  for (const Axiom* rule : rules_on(*module, sort)) {
    Gaps& all = parts.emplace_back(CoverPart{rule, {}}).gaps;
    Occurrences occurrences(*module, rule->lhs);
    for (const Expr& side : occurrences.within(sort)) {
      const Gaps gaps = gaps_among(engine, module, side, values);
      all.missing.insert(all.missing.end(), gaps.missing.begin(), gaps.missing.end());
      all.decided &= gaps.decided;
    }
    all.decided &= !occurrences.at_any_depth;
  }
  return parts;
}

std::vector<GeneratedPattern> generate_cover(Engine& engine, const ModulePtr& module, SortId sort) {
  std::vector<GeneratedPattern> generated;
  std::vector<StatePattern> chosen;
  const auto choose = [&](const Expr& term, const Axiom* rule) {
    generated.push_back({{term}, rule});
    chosen.push_back({{term}, {}});
  };
  for (const Axiom* rule : rules_on(*module, sort)) {
    for (const Expr& side : Occurrences(*module, rule->lhs).within(sort)) {
      if (!find_gaps(engine, module, side, values_of(chosen)).is_covered()) choose(side, rule);
    }
  }
  const CoverPart rest = cover_states(engine, module, sort, chosen);
  for (const ValuePattern& missing : rest.gaps.missing) choose(missing.term, nullptr);
  if (!rest.gaps.decided) choose(Generators(*module).new_variable(module->signature().sorts().sort(sort)), nullptr);
  return generated;
}

}  // namespace doppio

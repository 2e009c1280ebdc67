#include "prove/system.h"

#include <fmt/core.h>

#include "prove/solver/normaliser.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using namespace symbolic;

// The places in a state where one rule can apply, as terms around a hole.
class Places {
 public:
  Places(Specification& specification, const Axiom& rule)
      : specification_(specification),
        terms_(specification.terms()),
        normaliser_(specification, Normaliser::Mode::Symbolic),
        rule_(rule),
        lhs_(terms_.intern(rule.lhs, Shape::Unknown)),
        taken_(rule.variables()) {}

  const Expr hole = Expr::variable(Name("hole "), universal_sort());
  bool is_endless = false;

  bool can_hold(SortId sort) {
    std::vector<SortId> reached{sort};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (normaliser_.may_have_sort(lhs_, reached[next])) return true;
      for (const Rank* rank : specification_.constructors(reached[next])) {
        for (const SortId argument : rank->arguments) add_unique(reached, argument);
      }
    }
    return false;
  }

  Exprs within(SortId sort) {
    if (!can_hold(sort)) return {};
    is_endless |= contains(path_, sort);
    if (is_endless) return {};
    const Rank* join = nullptr;
    for (const Rank* rank : specification_.constructors(sort)) {
      if (!symbol_of(rank).attributes.assoc) continue;
      is_endless |= join && &symbol_of(join) != &symbol_of(rank);
      join = &symbol_of(rank).top();
    }
    path_.push_back(sort);
    if (join) sort = terms_.sorts().join(sort, terms_.sorts().join(join->arguments[0], join->arguments[1]));
    Exprs found;
    if (normaliser_.may_have_sort(lhs_, sort)) found.push_back(hole);
    for (const Rank* rank : specification_.constructors(sort)) {
      if (symbol_of(rank).attributes.assoc) {
        is_endless |= !join || &symbol_of(join) != &symbol_of(rank);
        continue;
      }
      for (std::size_t position = 0; position < rank->arguments.size(); ++position) {
        for (const Expr& inner : within(rank->arguments[position])) {
          Exprs args;
          for (std::size_t i = 0; i < rank->arguments.size(); ++i)
            args.push_back(i == position ? inner : fresh(rank->arguments[i]));
          found.push_back(Expr::application(rank->op, std::move(args)));
        }
      }
    }
    path_.pop_back();
    return join ? extended(found, *join) : found;
  }

 private:
  const Symbol& symbol_of(const Rank* rank) {
    return terms_.signature().symbol(terms_.signature().symbol_of(rank->op));
  }

  Expr fresh(SortId sort) {
    for (std::size_t number = 1;; ++number) {
      const Name name(fmt::format("REST{}", number));
      if (std::ranges::find(taken_, name, &Expr::name) == taken_.end())
        return taken_.emplace_back(Expr::variable(name, terms_.sorts().sort(sort)));
    }
  }

  // Whether the rule has a variable that takes the rest of a multiset and hands it on, and does nothing else.
  bool passes_rest_on(const Rank& join) {
    const Signature& signature = terms_.signature();
    const SymbolId symbol = signature.symbol_of(join.op);
    const Exprs left = flatten(signature, symbol, rule_.lhs);
    const Exprs right = flatten(signature, symbol, rule_.rhs);
    return symbol_of(&join).is_comm() && std::ranges::any_of(left, [&](const Expr& rest) {
             const auto is_only_part = [&](const Exprs& parts) {
               return contains(parts, rest) &&
                      std::ranges::count_if(parts, [&](const Expr& part) { return occurs_in(rest, part); }) == 1;
             };
             return rest.is_variable() && terms_.sorts().leq(join.result, signature.sort_of(rest)) &&
                    is_only_part(left) && is_only_part(right) && !occurs_in(rest, rule_.condition);
           });
  }

  Exprs extended(const Exprs& places, const Rank& join) {
    const Symbol& symbol = symbol_of(&join);
    const bool may_be_empty =
        symbol.identity() && terms_.sorts().leq(terms_.signature().sort_of(symbol.identity()), join.result);
    Exprs found;
    for (const Expr& place : places) {
      const bool is_whole = place == hole && passes_rest_on(join);
      if (is_whole || !may_be_empty) found.push_back(place);
      if (is_whole) continue;
      const Expr followed = Expr::application(join.op, {place, fresh(join.result)});
      if (symbol.is_comm() || !may_be_empty) found.push_back(followed);
      if (symbol.is_comm()) continue;
      found.push_back(Expr::application(join.op, {fresh(join.result), followed}));
      if (!may_be_empty) found.push_back(Expr::application(join.op, {fresh(join.result), place}));
    }
    return found;
  }

  Specification& specification_;
  TermPool& terms_;
  Normaliser normaliser_;
  const Axiom& rule_;
  Id lhs_;
  Exprs taken_;
  std::vector<SortId> path_;
};

// A step is taken for every match of P, so `P := T` says that the two are the same.
Expr as_formula(const Signature& signature, const Expr& condition) {
  if (!condition) return condition;
  return replace_subterms(condition, [&](const Expr& part) {
    if (!has_builtin_head(part, Builtin::Match)) return Expr();
    return Expr::application(signature.builtin_operator(Builtin::Identical), part.args());
  });
}

}  // namespace

std::string rule_name(const Axiom& rule) {
  return rule.labels.empty() ? fmt::format("line {}", position_of(rule.span).line) : rule.labels[0].str();
}

std::vector<const Axiom*> rules_of(const Module& module) {
  std::vector<const Axiom*> rules = module.all_axioms();
  std::erase_if(rules, [](const Axiom* axiom) { return !axiom->is_transition(); });
  return rules;
}

SymbolicSteps rule_steps(Solver& solver, const Sort* state, const Expr& initial_state) {
  Specification& specification = solver.specification();
  const Signature& signature = specification.activate().signature();
  const std::vector<const Axiom*> rules = rules_of(specification.module());
  SymbolicSteps found;
  for (const Axiom* rule : rules) {
    Places places(specification, *rule);
    // A call that no equation removes stays in the state, and the rule may apply in its arguments.
    const auto hides_a_place = [&](const Expr& part) {
      if (!part.is_application() || part.op()->builtin() != Builtin::None || signature.is_boolean(part)) return false;
      const SymbolId symbol = signature.symbol_of(part);
      return !specification.is_constructor(symbol) && std::ranges::any_of(part.args(), [&](const Expr& arg) {
        return places.can_hold(signature.sort_of(arg));
      }) && !specification.is_complete(symbol);
    };
    for (const Expr& place : places.within(signature.sorts().id(state))) {
      found.steps.push_back({rule_name(*rule), substitute(place, {{places.hole, rule->lhs}}),
                             substitute(place, {{places.hole, rule->rhs}}), as_formula(signature, rule->condition),
                             rule});
    }
    if (places.is_endless || any_subterm(initial_state, hides_a_place) ||
        std::ranges::any_of(rules, [&](const Axiom* other) { return any_subterm(other->rhs, hides_a_place); })) {
      found.uncovered.push_back(rule);
    }
  }
  return found;
}

Hypothesis invariant_at(const Signature& signature, const Operator* predicate, const Sort* state_sort,
                        const Expr& state) {
  const SortOrder& sorts = signature.sorts();
  Hypothesis hypothesis{predicate->name.str(), {}, {}};
  Exprs args;
  bool has_state = false;
  for (const Sort* sort : predicate->arguments) {
    if (sorts.same_kind(sorts.id(sort), sorts.id(state_sort)) && !std::exchange(has_state, true)) {
      args.push_back(state);
    } else {
      args.push_back(hypothesis.bound.emplace_back(Expr::variable(Name(fmt::format("X#{}", args.size())), sort)));
    }
  }
  hypothesis.formula = Expr::application(predicate, std::move(args));
  return hypothesis;
}

}  // namespace doppio

#include "logic/places.h"

#include <fmt/format.h>

#include "logic/reading.h"
#include "term/expr_theory.h"

namespace doppio::logic {
namespace {

// The places in a state where one rule can apply, as terms around a hole.
class Places {
 public:
  Places(const Values& values, const Axiom& rule)
      : values_(values),
        terms_(values.terms()),
        rule_(rule),
        lhs_(terms_.intern(rule.lhs, Shape::Unknown)),
        taken_(rule.variables()) {}

  const Expr hole = Expr::variable(Name("hole "), universal_sort());
  bool is_endless = false;

  bool can_hold(SortId sort) {
    std::vector<SortId> reached{sort};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (may_be(reached[next])) return true;
      for (const Rank* rank : builders(reached[next])) {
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
    for (const Rank* rank : builders(sort)) {
      if (!symbol_of(rank).attributes.assoc) continue;
      is_endless |= join && &symbol_of(join) != &symbol_of(rank);
      join = &symbol_of(rank).top();
    }
    path_.push_back(sort);
    if (join) sort = terms_.sorts().join(sort, terms_.sorts().join(join->arguments[0], join->arguments[1]));
    Exprs found;
    if (may_be(sort)) found.push_back(hole);
    for (const Rank* rank : builders(sort)) {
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
  [[nodiscard]] bool may_be(SortId sort) const { return values_.may_have_sort(lhs_, sort); }

  [[nodiscard]] std::vector<const Rank*> builders(SortId sort) const {
    std::vector<const Rank*> ranks = values_.constructors(sort);
    ranks.insert(ranks.end(), values_.additions(sort).begin(), values_.additions(sort).end());
    return ranks;
  }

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

  const Values& values_;
  TermPool& terms_;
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

Steps rule_steps(const Reading& reading, const Sort* state, const Expr& start) {
  reading.activate();
  TermPool& terms = reading.terms();
  const Signature& signature = terms.signature();
  const Vocabulary& vocabulary = reading.vocabulary();
  const std::vector<const Axiom*> rules = rules_of(*reading.module());
  std::vector<Id> written;
  if (start) written.push_back(terms.intern(start, Shape::Unknown));
  for (const Axiom* rule : rules) written.push_back(terms.intern(rule->rhs, Shape::Unknown));
  const std::vector<SymbolId> in_states = reading.equations().reach(written);
  Steps found;
  for (const Axiom* rule : rules) {
    Places places(reading.values(), *rule);
    for (const Expr& place : places.within(signature.sorts().id(state))) {
      found.steps.push_back({rule_name(*rule), substitute(place, {{places.hole, rule->lhs}}),
                             substitute(place, {{places.hole, rule->rhs}}), as_formula(signature, rule->condition),
                             rule});
    }
    // A call that no equation removes stays in the state, and the rule may apply in its arguments. A call of a tight
    // operator on values has to be defined, but any call may get stuck on a left side that is no value.
    const Id lhs = terms.intern(rule->lhs, Shape::Unknown);
    const bool is_value = reading.values().is_built(lhs) || terms[lhs].leaf;
    const auto hides_a_place = [&](SymbolId symbol) {
      const Symbol& head = signature.symbol(symbol);
      const bool may_stay = !is_value || vocabulary.role(symbol) == OpRole::Unknown ||
                            (vocabulary.is_loose(symbol) && !reading.conditions().gaps(symbol).empty());
      return !vocabulary.is_constructor(symbol) && may_stay && std::ranges::any_of(head.ranks, [&](const Rank& rank) {
        return std::ranges::any_of(rank.arguments, [&](SortId argument) { return places.can_hold(argument); });
      });
    };
    // Nor is there a listing of the places in a conditional or a formula.
    const bool is_in_formula = !is_value && std::ranges::any_of(written, [&](Id term) {
      std::vector<Id> parts;
      terms.collect(
          term, [&](Id part) { return terms[part].shape > Shape::Application; }, parts);
      return !parts.empty();
    });
    if (places.is_endless || is_in_formula || std::ranges::any_of(in_states, hides_a_place))
      found.uncovered.push_back(rule);
  }
  return found;
}

}  // namespace doppio::logic

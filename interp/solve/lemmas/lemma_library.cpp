#include "solve/lemmas/lemma_library.h"

#include "logic/matcher.h"
#include "solve/lemmas/missing_rules.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kMatchesOfFormula = 40;

void add_outermost_calls(const Values& values, Id term, std::vector<Id>& calls) {
  const Node& node = values.terms()[term];
  if (node.shape == Shape::Application && !values.is_built(term)) return add_unique(calls, term);
  for (const Id arg : node.args) add_outermost_calls(values, arg, calls);
}

}  // namespace

void add_calls(const Values& values, Id term, std::vector<Id>& calls) {
  const TermPool& terms = values.terms();
  terms.collect(
      term, [&](Id part) { return terms[part].shape == Shape::Application && !values.is_built(part); }, calls);
}

Triggers::Triggers(const Values& values, Id formula, std::span<const Id> patterns)
    : values_(&values), variables_(values.terms().leaves(formula, Shape::Variable)) {
  TermPool& terms = values.terms();
  for (const Id pattern : patterns) {
    if (!terms[pattern].has_variables) continue;
    add_unique(patterns_, pattern);
    std::vector<Id> inner;
    add_calls(values, pattern, inner);
    for (const Id call : inner) {
      const Id lenient = terms.replace(pattern, {{call, variable_for(values, call)}});
      const auto stays = [&](Id variable) { return terms.occurs(variable, lenient); };
      if (std::ranges::all_of(terms.leaves(call, Shape::Variable), stays)) add_unique(patterns_, lenient);
    }
  }
  std::ranges::stable_sort(patterns_, std::greater(), [&](Id pattern) { return terms[pattern].size; });
}

void Triggers::extend(std::size_t next, const Replacements& bound, std::span<const Id> calls, bool whole,
                      std::vector<Replacements>& found) const {
  TermPool& terms = values_->terms();
  const auto is_bound = [&](Id variable) { return replacement_for(bound, variable) != Id::None; };
  const bool is_whole = std::ranges::all_of(variables_, is_bound);
  if (found.size() >= kMatchesOfFormula) return;
  if (is_whole || next == patterns_.size()) {
    Replacements values;
    for (const Id variable : variables_) {
      if (is_bound(variable)) values.push_back({variable, replacement_for(bound, variable)});
    }
    const auto is_the_same = [&](const Replacements& other) {
      return std::ranges::equal(values, other, [](auto a, auto b) { return a.from == b.from && a.to == b.to; });
    };
    if ((is_whole || !whole) && std::ranges::none_of(found, is_the_same)) found.push_back(std::move(values));
    return;
  }
  const Id pattern = patterns_[next];
  const auto is_wanted = [&](Id variable) { return !is_bound(variable) && terms.occurs(variable, pattern); };
  for (const Id call : std::ranges::any_of(variables_, is_wanted) ? calls : std::span<const Id>()) {
    if (!terms.has_head(call, terms[pattern].symbol)) continue;
    Matcher matcher(*values_, Matcher::Reach::Written, bound);
    matcher.match(pattern, call, [&] {
      extend(next + 1, matcher.bindings(), calls, whole, found);
      return found.size() >= kMatchesOfFormula;
    });
  }
  extend(next + 1, bound, calls, whole, found);
}

std::vector<Replacements> Triggers::matches(std::span<const Id> calls, bool whole) const {
  std::vector<Replacements> found;
  extend(0, {}, calls, whole, found);
  return found;
}

// True if it simplifies every instance of its left side.
bool LemmaLibrary::add_rule(const Rewrite& rule, Id formula) {
  const auto is_in_left = [&](Id variable) { return terms_.occurs(variable, rule.left); };
  if (terms_[rule.left].shape != Shape::Application || values_.is_built(rule.left) || rule.formula(terms_) != formula ||
      order_.is_greater(rule.right, rule.left) ||
      !std::ranges::all_of(terms_.leaves(formula, Shape::Variable), is_in_left))
    return false;
  // Otherwise the condition might lead back to the rule without end.
  if (rule.condition != Id::True && !order_.is_greater(rule.left, rule.condition)) return false;
  rules_.push_back(rule);
  return rule.condition == Id::True && order_.is_greater(rule.left, rule.right);
}

void LemmaLibrary::add(Premise statement, std::optional<std::size_t> lemma) {
  const Id formula = statement.formula;
  const Node& whole = terms_[formula];
  const bool is_conditional = whole.shape == Shape::Or && whole.args.size() == 2;
  const Id condition = is_conditional ? terms_.negate(whole.args[0]) : Id::True;
  const Id conclusion = is_conditional ? whole.args[1] : formula;
  const Node& node = terms_[conclusion];
  std::vector<Rewrite> directions{{conclusion, Id::True, condition}};
  if (node.shape == Shape::Not) directions = {{node.args[0], Id::False, condition}};
  if (node.shape == Shape::Same || node.shape == Shape::Iff)
    directions = {{node.args[0], node.args[1], condition}, {node.args[1], node.args[0], condition}};
  Id rewritten = Id::None;
  for (const Rewrite& direction : directions) {
    if (add_rule(direction, formula)) rewritten = direction.left;
  }
  std::vector<Id> patterns;
  add_outermost_calls(values_, rewritten == Id::None ? formula : rewritten, patterns);
  const Triggers triggers(values_, formula, patterns);
  entries_.push_back({std::move(statement), lemma, triggers, triggers});
  entries_.back().triggers.drop(rewritten);
}

}  // namespace doppio::solve

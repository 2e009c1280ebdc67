#include "solve/instantiation.h"

#include "solve/named_elements.h"
#include "support/budget.h"

namespace doppio::solve {

Instantiator::Instantiator(Normaliser& normaliser, const CaseState& state, Reach reach)
    : normaliser_(normaliser), terms_(normaliser.terms()), reach_(reach) {
  std::vector<Id> all;
  const auto any = [](Id) { return true; };
  for (const GroundRule& rule : state.rules) {
    terms_.collect(rule.left, any, all);
    terms_.collect(rule.right, any, all);
  }
  for (const Fact& fact : state.facts) terms_.collect(fact.formula, any, all);
  for (const Id term : all) {
    if (terms_[term].shape == Shape::Application && !normaliser.values().is_built(term)) calls_.push_back(term);
    if (!terms_.is_boolean(term) && terms_[term].shape != Shape::If &&
        std::ranges::find(state.rules, term, &GroundRule::left) == state.rules.end()) {
      values_.push_back(term);
    }
  }
  std::ranges::stable_sort(values_, {}, [&](Id term) { return terms_[term].size; });
}

std::vector<Instantiator::Instance> Instantiator::instances(Id hypothesis) {
  hypothesis_ = hypothesis;
  variables_ = terms_.leaves(hypothesis, Shape::Variable);
  triggers_.clear();
  visited_.clear();
  const Id body = normaliser_.normalise(hypothesis).term;
  if (body == Id::True) return {};
  const auto is_trigger = [&](Id term) {
    return terms_[term].has_variables && terms_[term].shape == Shape::Application &&
           !normaliser_.values().is_built(term) && !is_arithmetic(terms_.builtin(term));
  };
  terms_.collect(body, is_trigger, triggers_);
  std::ranges::stable_sort(triggers_, std::greater(), [&](Id term) { return terms_[term].size; });
  match_from({});
  return std::exchange(found_, {});
}

void Instantiator::add(const Replacements& bindings) {
  const Id formula = terms_.replace(hypothesis_, bindings);
  if (std::ranges::find(found_, formula, &Instance::formula) == found_.end()) found_.push_back({formula, bindings});
}

void Instantiator::match_from(const Replacements& bindings) {
  budget::poll();
  if (found_.size() >= limits::kInstances || visited_.size() > limits::kPartialMatches) return;
  const Id partial = terms_.replace(hypothesis_, bindings);
  if (!terms_[partial].has_variables) return add(bindings);
  if (!visited_.insert(partial).second) return;
  for (const Id trigger : triggers_) {
    if (!terms_[terms_.replace(trigger, bindings)].has_variables) continue;
    for (const Id call : calls_) {
      if (terms_[call].symbol != terms_[trigger].symbol) continue;
      Matcher matcher(normaliser_.values(), Matcher::Reach::Written, bindings);
      matcher.match(trigger, call, [&] {
        match_from(matcher.bindings());
        return false;
      });
    }
  }
  if (reach_ == Reach::Guessed) guess(bindings);
}

Ids Instantiator::candidates(SortId sort) {
  if (sort == terms_.sorts().with_role(SortRole::Bool)) return {Id::True, Id::False};
  Ids found;
  for (const Id value : values_) {
    if (terms_.sorts().leq(terms_[value].sort, sort)) found.push_back(value);
  }
  for (const Rank* rank : normaliser_.values().constructors(sort)) {
    if (rank->arguments.empty()) add_unique(found, terms_.apply(terms_.signature().symbol_of(rank->op), {}));
  }
  for (const Id constant : named_elements(normaliser_.values(), sort)) add_unique(found, constant);
  if (found.empty()) found = normaliser_.prover().bench().samples.literals(sort);
  return found;
}

void Instantiator::guess(Replacements bindings) {
  std::vector<std::pair<Id, Ids>> open;
  std::size_t count = 1;
  for (const Id variable : variables_) {
    if (replacement_for(bindings, variable) != Id::None) continue;
    open.emplace_back(variable, candidates(terms_[variable].sort));
    count *= open.back().second.size();
    if (count > limits::kGuesses) return;
  }
  const std::size_t bound = bindings.size();
  for (std::size_t choice = 0; choice < count && found_.size() < limits::kInstances; ++choice) {
    bindings.resize(bound);
    std::size_t digits = choice;
    for (const auto& [variable, values] : open) {
      bindings.push_back({variable, values[digits % values.size()]});
      digits /= values.size();
    }
    add(bindings);
  }
}

}  // namespace doppio::solve

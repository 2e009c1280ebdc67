#include "solve/instantiation.h"

#include <fmt/format.h>

#include "solve/named_elements.h"
#include "support/budget.h"

namespace doppio::solve {
namespace {

// What each way of finding a value adds to the generation of an instance.
constexpr unsigned kCostOfPremise = 1;
constexpr unsigned kCostOfMention = 2;
constexpr unsigned kCostOfGuess = 4;
constexpr std::size_t kMatchesInStep = 2;
constexpr unsigned kDetours = 2;  // From a call to the condition that it waits for.

// The atoms that have to be true for `formula` to have the value `wanted`.
void add_premises(const TermPool& terms, Id formula, bool wanted, Ids& premises) {
  const Node& node = terms[formula];
  if (node.shape == Shape::Not) {
    add_premises(terms, node.args[0], !wanted, premises);
  } else if (node.shape == (wanted ? Shape::And : Shape::Or)) {
    for (const Id arg : node.args) add_premises(terms, arg, wanted, premises);
  } else if (wanted && node.has_variables && !node.is_connective()) {
    premises.push_back(formula);
  }
}

}  // namespace

Id record_pattern(const Values& values, SortId sort) {
  if (!values.is_closed(sort) || values.cases(sort).size() != 1) return Id::None;
  const Id pattern = values.cases(sort)[0];
  return values.is_built(pattern) && values.is_rigid_if_normal(pattern) && !values.is_recursive(sort) ? pattern
                                                                                                      : Id::None;
}

Instantiator::Instantiator(Normaliser& normaliser, const CaseState& state, Reach reach)
    : normaliser_(normaliser), terms_(normaliser.terms()), values_(normaliser.values()), state_(state), reach_(reach) {
  for (const GroundRule& rule : state.rules) {
    if (rule.right == Id::True && terms_[rule.left].shape == Shape::Application)
      true_atoms_[terms_[rule.left].symbol].push_back({rule.left, rule.generation});
  }
  for (const Fact& fact : state.facts) residues_.insert(fact.formula);
}

void Instantiator::index_terms() {
  if (std::exchange(is_indexed_, true)) return;
  std::vector<Known> roots;
  HashSet<Id> rewritten;
  for (const GroundRule& rule : state_.rules) {
    roots.insert(roots.end(), {{rule.left, rule.generation}, {rule.right, rule.generation}});
    rewritten.insert(rule.left);
  }
  for (const Fact& fact : state_.facts) roots.push_back({fact.formula, fact.generation});
  std::ranges::stable_sort(roots, {}, &Known::generation);
  HashSet<Id> seen;
  const auto walk = [&](const auto& self, Id term, std::uint8_t generation) -> void {
    if (!seen.insert(term).second) return;
    budget::poll();
    const Node& node = terms_[term];
    for (const Id arg : node.args) self(self, arg, generation);
    if (is_call(term)) calls_[node.symbol].push_back({term, generation});
    if (!terms_.is_boolean(term) && node.shape != Shape::If && !rewritten.contains(term))
      in_scope_.push_back({term, generation});
  };
  for (const Known& root : roots) walk(walk, root.term, root.generation);
}

std::span<const Instantiator::Known> Instantiator::calls_of(SymbolId symbol) {
  index_terms();
  const auto found = calls_.find(symbol);
  return found == calls_.end() ? std::span<const Known>() : found->second;
}

const std::vector<Instantiator::Known>& Instantiator::candidates(SortId sort) {
  const auto [place, is_new] = candidates_.try_emplace(sort);
  std::vector<Known>& found = place->second;
  if (!is_new) return found;
  if (sort == terms_.sorts().with_role(SortRole::Bool)) return found = {{Id::True, 0}, {Id::False, 0}};
  index_terms();
  std::ranges::copy_if(in_scope_, std::back_inserter(found),
                       [&](const Known& known) { return terms_.sorts().leq(terms_[known.term].sort, sort); });
  std::ranges::stable_sort(found, {}, [&](const Known& known) { return terms_[known.term].size; });
  const auto offer = [&](Id constant) {
    if (std::ranges::find(found, constant, &Known::term) == found.end()) found.push_back({constant, 0});
  };
  for (const Rank* rank : values_.constructors(sort)) {
    if (rank->arguments.empty()) offer(terms_.apply(terms_.signature().symbol_of(rank->op), {}));
  }
  std::ranges::for_each(named_elements(values_, sort), offer);
  if (found.empty()) std::ranges::for_each(normaliser_.prover().bench().samples.literals(sort), offer);
  return found;
}

bool Instantiator::is_call(Id term) const {
  return terms_[term].shape == Shape::Application && !values_.is_built(term) && !is_arithmetic(terms_.builtin(term));
}

// Whether each variable in it is under constructors alone, so that matching what is written finds all its values.
bool Instantiator::is_pattern(Id term) const {
  const Node& node = terms_[term];
  if (!node.has_variables || node.shape == Shape::Variable) return true;
  return node.shape == Shape::Application && !is_call(term) &&
         std::ranges::all_of(node.args, [&](Id arg) { return is_pattern(arg); });
}

bool Instantiator::is_flat_call(Id term) const {
  return terms_[term].has_variables && is_call(term) &&
         std::ranges::all_of(terms_[term].args, [&](Id arg) { return is_pattern(arg); });
}

std::optional<Replacement> Instantiator::solution(Id equality) const {
  const Node& node = terms_[equality];
  for (std::size_t side = 0; side < 2 && node.shape == Shape::Same; ++side) {
    const Id variable = node.args[side];
    const Id value = node.args[1 - side];
    if (terms_[variable].shape == Shape::Variable && !terms_.occurs(variable, value) &&
        values_.membership(value, terms_[variable].sort) == Id::True)
      return Replacement{variable, value};
  }
  return std::nullopt;
}

std::vector<Instantiator::Instance> Instantiator::instances(std::span<const Id> hypotheses) {
  for (number_ = 0; number_ < hypotheses.size(); ++number_) {
    hypothesis_ = hypotheses[number_];
    visited_.clear();
    extend({hypothesis_, {}, 0});
  }
  std::ranges::stable_sort(found_, {}, [&](const Instance& instance) {
    return std::pair(instance.generation, terms_[instance.residue].size);
  });
  if (found_.size() > limits::kInstancesInRound) found_.resize(limits::kInstancesInRound);
  return std::move(found_);
}

void Instantiator::extend(Partial partial) {
  budget::poll();
  if (visited_.size() > limits::kPartialMatches) return;
  partial.formula = normaliser_.normalise(partial.formula).term;
  if (partial.formula == Id::True || !visited_.insert(partial.formula).second) return;
  if (reach_ == Reach::Violated && by_default(normaliser_, partial.formula) == Default::True) return;
  const Node& node = terms_[partial.formula];
  if (!node.has_variables) return add(partial);
  if (node.shape == Shape::And) {
    for (const Id conjunct : node.args) extend({conjunct, partial.values, partial.generation});
  } else if (!follow_premise(partial)) {
    follow_mentions(partial);
  }
}

void Instantiator::bind(const Partial& partial, const Replacements& values, unsigned generation) {
  if (generation > limits::kLastGeneration) return;
  Partial next{terms_.replace(partial.formula, values), partial.values,
               std::max(partial.generation, static_cast<std::uint8_t>(generation))};
  next.values.insert(next.values.end(), values.begin(), values.end());
  extend(std::move(next));
}

void Instantiator::match(const Partial& partial, Id pattern, std::span<const Known> subjects, unsigned cost) {
  Fuel& fuel = normaliser_.prover().fuel();
  fuel.spent += subjects.size() / kMatchesInStep;
  if (fuel.is_spent()) throw GiveUp{Limit::Cases};
  for (const Known& subject : subjects) {
    Matcher matcher(values_, Matcher::Reach::Written);
    matcher.match(pattern, subject.term, [&] {
      bind(partial, matcher.bindings(), subject.generation + cost);
      return false;
    });
  }
}

// Where one premise of the formula says all that its variables can be, the others need no look.
bool Instantiator::follow_premise(const Partial& partial) {
  Ids premises;
  add_premises(terms_, partial.formula, false, premises);
  for (const Id premise : premises) {
    if (const std::optional<Replacement> value = solution(premise)) {
      bind(partial, {*value}, 0);
      return true;
    }
  }
  std::vector<Id> parts;
  add_parts(partial.formula, parts, 0);
  for (const Id part : parts) {
    const Id waited_for = terms_[part].shape == Shape::Application ? normaliser_.obstacle(part) : Id::None;
    if (waited_for == Id::None) continue;
    // A record that a selector looks into is given by its fields.
    const Id pattern =
        terms_[waited_for].shape == Shape::Variable ? record_pattern(values_, terms_[waited_for].sort) : Id::None;
    if (pattern != Id::None) {
      Ids fields = terms_[pattern].args;
      for (std::size_t i = 0; i < fields.size(); ++i) {
        fields[i] = terms_.leaf(Shape::Variable, fmt::format("{}#{}", terms_[waited_for].leaf.name().view(), i),
                                terms_[fields[i]].sort);
      }
      bind(partial, {{waited_for, terms_.with_args(pattern, std::move(fields))}}, 0);
      return true;
    }
    // A constructor that an equation may rewrite has another form where that applies.
    if (const std::optional<Replacement> value = values_.is_built(part) ? solution(waited_for) : std::nullopt)
      bind(partial, {*value}, 0);
  }
  // An axiom may put a member into `members(fence(B, C))`, a term that the case need not mention. Once the parts of
  // such a term have values, that premise is the best.
  const auto is_granted = [&](Id premise) {
    return terms_[premise].shape == Shape::Application &&
           std::ranges::any_of(normaliser_.prover().rules(terms_[premise].symbol),
                               [](const Equation* axiom) { return grants_atom(*axiom); });
  };
  for (const Id premise : premises) {
    if (!is_granted(premise)) continue;
    if (reach_ != Reach::Violated && is_flat_call(premise))
      match(partial, premise, granted_atoms(premise), kCostOfMention);
    for (const Id arg : terms_[premise].args) {
      if (is_pattern(arg)) continue;
      const Id variable = terms_.leaves(arg, Shape::Variable)[0];
      for (const Known& value : std::vector(candidates(terms_[variable].sort))) {
        if (terms_[value.term].shape == Shape::Unknown)
          bind(partial, {{variable, value.term}}, value.generation + kCostOfMention);
      }
    }
  }
  if (reach_ != Reach::Violated) return false;
  Id best = Id::None;
  for (const Id premise : premises) {
    if (!is_flat_call(premise)) continue;
    const Id waited_for = normaliser_.obstacle(premise);
    const bool stays = waited_for == Id::None || !terms_[waited_for].has_variables;
    if (stays && (best == Id::None || terms_[premise].size > terms_[best].size)) best = premise;
  }
  if (best == Id::None) return false;
  if (const auto atoms = true_atoms_.find(terms_[best].symbol); atoms != true_atoms_.end())
    match(partial, best, atoms->second, kCostOfPremise);
  match(partial, best, granted_atoms(best), kCostOfMention);
  return true;
}

// An axiom such as `meet(Q, R) in members(Q) = true` speaks of terms that no case mentions. These are its instances
// that may match `premise`, with terms of the case for the variables that this leaves open.
std::vector<Instantiator::Known> Instantiator::granted_atoms(Id premise) {
  std::vector<Known> found;
  for (const Equation* axiom : normaliser_.prover().rules(terms_[premise].symbol)) {
    const Ids& patterns = terms_[axiom->lhs].args;
    if (!grants_atom(*axiom) || patterns.size() != terms_[premise].args.size()) continue;
    Replacements values;
    const auto fits = [&](Id pattern, Id arg) {
      Matcher matcher(values_, Matcher::Reach::Written, values);
      return terms_[arg].has_variables ||
             matcher.match(pattern, arg, [&] { return values = matcher.bindings(), true; });
    };
    if (!std::ranges::equal(patterns, terms_[premise].args, fits)) continue;
    std::vector<Known> instances{{terms_.replace(axiom->lhs, values), 0}};
    for (const Id variable : terms_.leaves(instances[0].term, Shape::Variable)) {
      std::vector<Known> narrower;
      for (const Known& instance : instances) {
        for (const Known& value : candidates(terms_[variable].sort)) {
          if (narrower.size() < limits::kGuesses)
            narrower.push_back({terms_.replace(instance.term, {{variable, value.term}}),
                                std::max(instance.generation, value.generation)});
        }
      }
      instances = std::move(narrower);
    }
    std::ranges::copy_if(instances, std::back_inserter(found),
                         [&](const Known& instance) { return normaliser_.normalise(instance.term).term == Id::True; });
  }
  return found;
}

// Those with variables, inner ones first, and those of the conditions that they wait for.
void Instantiator::add_parts(Id term, std::vector<Id>& parts, unsigned detours) {
  if (!terms_[term].has_variables || contains(parts, term)) return;
  for (const Id arg : terms_[term].args) add_parts(arg, parts, detours);
  parts.push_back(term);
  const Id waited_for = detours > 0 && is_call(term) ? normaliser_.obstacle(term) : Id::None;
  if (waited_for != Id::None && terms_.is_boolean(waited_for)) add_parts(waited_for, parts, detours - 1);
}

void Instantiator::follow_mentions(const Partial& partial) {
  std::vector<Id> parts;
  add_parts(partial.formula, parts, kDetours);
  const std::vector<Id> variables = terms_.leaves(partial.formula, Shape::Variable);
  for (const Id variable : variables) {
    const std::size_t visits = visited_.size();
    for (const Id part : parts) {
      if (!terms_.occurs(variable, part)) continue;
      if (is_flat_call(part)) match(partial, part, calls_of(terms_[part].symbol), kCostOfMention);
      // A sequence may be cut in several ways, so an equality with one is left as it is.
      const Ids& sides = terms_[part].args;
      for (std::size_t side = 0; side < 2 && terms_[part].shape == Shape::Same; ++side) {
        if (values_.is_built(sides[side]) && is_pattern(sides[side]) && !terms_[sides[1 - side]].has_variables)
          match(partial, sides[side], std::array{Known{sides[1 - side], partial.generation}}, kCostOfPremise);
      }
      const std::optional<Replacement> value = solution(part);
      if (value && !terms_[value->to].has_variables) bind(partial, {*value}, partial.generation + 1);
    }
    if (visited_.size() > visits && reach_ == Reach::Violated) return;
  }
  if (reach_ == Reach::Guessed) guess(partial, variables);
}

void Instantiator::guess(const Partial& partial, std::span<const Id> variables) {
  std::size_t count = 1;
  for (const Id variable : variables) {
    count *= candidates(terms_[variable].sort).size();
    if (count > limits::kGuesses) return;
  }
  for (const Known& value : candidates(terms_[variables[0]].sort))
    bind(partial, {{variables[0], value.term}}, value.generation + kCostOfGuess);
}

void Instantiator::add(const Partial& partial) {
  const Node& residue = terms_[partial.formula];
  const auto has_its_denial = [&](Id part) {
    return terms_[part].shape == Shape::Not && contains(residue.args, terms_[part].args[0]);
  };
  if (residue.shape == Shape::Or && std::ranges::any_of(residue.args, has_its_denial)) return;
  if (!residues_.insert(partial.formula).second) return;
  Replacements values;
  for (const Id variable : terms_.leaves(hypothesis_, Shape::Variable)) {
    Id value = variable;
    for (const Replacement& given : partial.values) value = terms_.replace(value, {given});
    // What the case has made irrelevant may be anything.
    for (const Id idle : terms_.leaves(value, Shape::Variable)) {
      const SortId sort = terms_[idle].sort;
      if (candidates(sort).empty()) candidates_[sort].push_back({normaliser_.prover().names().fresh(sort), 0});
      value = terms_.replace(value, {{idle, candidates(sort)[0].term}});
    }
    values.push_back({variable, value});
  }
  found_.push_back({number_, partial.formula, std::move(values), std::max<std::uint8_t>(partial.generation, 1)});
}

}  // namespace doppio::solve

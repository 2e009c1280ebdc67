#include "solve/model_finder.h"

#include "solve/named_elements.h"
#include "support/budget.h"

namespace doppio::solve {

struct ModelFinder::Search {
  ModelBounds bounds;
  FunctionRef<bool(const Model&)> visit;
  std::uint64_t work_limit;
  HashMap<SortId, std::size_t> in_use{};  // Elements beyond these are all alike, so only the first is tried.
  Replacements calls{};
  bool was_cut = false;
  bool was_stuck = false;
  bool was_stopped = false;
};

bool ModelFinder::has_elements(SortId sort) {
  return values_.is_open(sort) &&
         std::ranges::all_of(values_.constructors(sort), [](const Rank* rank) { return rank->arguments.empty(); }) &&
         std::ranges::none_of(terms_.sorts().declared(), [&](const Sort* lower) {
           const SortId id = terms_.sorts().id(lower);
           return id != sort && terms_.sorts().leq(id, sort) && values_.constructors(id).empty();
         });
}

// The unknowns in the choices at one depth are used at no other.
const std::vector<ModelFinder::Choice>& ModelFinder::choices(SortId sort, std::size_t depth) {
  if (const auto known = choices_.find({sort, depth}); known != choices_.end()) return known->second;
  std::vector<Choice> found;
  if (prover_.vocabulary().is_builtin(sort)) {
    const Ids literals = prover_.bench().samples.literals(sort);
    for (std::size_t i = 0; i < literals.size(); ++i) found.push_back({literals[i], i < 2 ? 0U : i < 4 ? 1U : 2U});
    return choices_[{sort, depth}] = std::move(found);
  }
  for (const Id constant : named_elements(values_, sort)) {
    if (normaliser_.evaluate(constant) == constant && normaliser_.is_value(constant)) found.push_back({constant, 0});
  }
  for (const Id pattern : values_.cases(sort)) {
    if (terms_[pattern].shape == Shape::Application && !values_.is_built(pattern)) continue;
    const Id value = prover_.names().on_unknowns(pattern);
    const bool grows = std::ranges::any_of(terms_[value].args, [&](Id arg) {
      return terms_.sorts().leq(sort, terms_[arg].sort) ||
             (values_.is_recursive(sort) && values_.is_recursive(terms_[arg].sort));
    });
    found.push_back({value, grows ? 1U : 0U});
  }
  return choices_[{sort, depth}] = std::move(found);
}

Id ModelFinder::open_place(Id term) {
  const Node& node = terms_[term];
  if (node.shape == Shape::Unknown) return term;
  if (normaliser_.is_value(term)) return Id::None;
  for (const Id arg : node.args) {
    if (const Id place = open_place(arg); place != Id::None || node.shape == Shape::If) return place;
  }
  if (node.shape != Shape::Application) return Id::None;
  if (const Id obstacle = normaliser_.obstacle(term); obstacle != Id::None) {
    return terms_.occurs(term, obstacle) ? Id::None : open_place(obstacle);
  }
  const bool observes_element = std::ranges::any_of(
      node.args, [&](Id arg) { return terms_[arg].shape == Shape::Element && !has_elements(terms_[arg].sort); });
  // An operator with no equation at all is not meant to be undefined, but left open.
  const bool is_open =
      prover_.vocabulary().is_loose(node.symbol) ||
      (prover_.vocabulary().role(node.symbol) == OpRole::Defined && prover_.definitions(node.symbol).empty());
  const bool is_free = observes_element ? !values_.is_built(term) : is_open;
  return is_free && std::ranges::all_of(node.args, [&](Id arg) { return normaliser_.is_value(arg); }) ? term : Id::None;
}

bool ModelFinder::extend(Search& search, Id formula, Ids wanted, unsigned room, std::size_t depth) {
  budget::poll();
  if (++prover_.fuel().spent > search.work_limit || depth > limits::kDeepestModel) return true;
  formula = normaliser_.normalise(formula).term;
  if (formula == Id::False) return false;
  Id place = open_place(formula);
  if (place == Id::None && formula != Id::True) {
    search.was_stuck = true;
    return false;
  }
  // A call may have been given a constructor whose arguments are still open.
  Ids rest = wanted;
  for (const Replacement& call : search.calls) rest.push_back(call.to);
  for (std::size_t i = 0; i < rest.size() && place == Id::None; ++i) {
    rest[i] = normaliser_.normalise(rest[i]).term;
    place = open_place(rest[i]);
  }
  if (place == Id::None) {
    if (room > 0) return false;  // It was visited when the bound was smaller.
    Model model{Ids(rest.begin(), rest.begin() + std::ssize(wanted)), search.calls, search.bounds.elements};
    for (std::size_t i = 0; i < search.calls.size(); ++i) model.interpretation[i].to = rest[wanted.size() + i];
    const ScopedValue nested(depth_, depth);
    return search.was_stopped = search.visit(model);
  }
  const SortId sort = terms_[place].sort;
  const auto attempt = [&](Id value, unsigned size) {
    search.was_cut |= size > room;
    if (size > room) return false;
    if (terms_[place].shape == Shape::Unknown && search.calls.empty()) {
      Ids instances = wanted;
      for (Id& term : instances) term = terms_.replace(term, {{place, value}});
      return extend(search, terms_.replace(formula, {{place, value}}), std::move(instances), room - size, depth + 1);
    }
    const bool is_call = terms_[place].shape != Shape::Unknown;
    if (is_call) search.calls.push_back({place, value});
    normaliser_.assume(place, {value});
    const bool ended = extend(search, formula, wanted, room - size, depth + 1);
    normaliser_.retract(place);
    if (is_call) search.calls.pop_back();
    return ended;
  };
  for (std::size_t index = 0; has_elements(sort) && index < std::min(search.in_use[sort] + 1, search.bounds.elements);
       ++index) {
    const std::size_t before = search.in_use[sort];
    search.in_use[sort] = std::max(before, index + 1);
    if (attempt(prover_.names().element(sort, index), 0)) return true;
    search.in_use[sort] = before;
  }
  if (prover_.vocabulary().is_builtin(sort) && !terms_.is_boolean(place)) {
    search.was_stuck = true;
    for (const Id literal : terms_.leaves(formula, Shape::Literal)) {
      const std::vector<Choice>& usual = choices(sort, depth);
      const bool is_new = std::ranges::find(usual, literal, &Choice::value) == usual.end();
      if (is_new && terms_.sorts().leq(terms_[literal].sort, sort) && attempt(literal, 1)) return true;
    }
  }
  return std::ranges::any_of(choices(sort, depth), [&](Choice choice) { return attempt(choice.value, choice.size); });
}

ModelFinder::End ModelFinder::find(Id formula, const Ids& wanted, ModelBounds bounds,
                                   FunctionRef<bool(const Model&)> visit) {
  Search search{bounds, visit, prover_.fuel().spent + bounds.work};
  for (const Id element : terms_.leaves(formula, Shape::Element)) {
    std::size_t& count = search.in_use[terms_[element].sort];
    for (std::size_t index = count; index < bounds.elements; ++index) {
      if (prover_.names().element(terms_[element].sort, index) == element) count = index + 1;
    }
  }
  for (unsigned size = 0; size <= bounds.size; ++size) {
    search.was_cut = false;
    if (extend(search, formula, wanted, size, depth_)) return search.was_stopped ? End::Stopped : End::Bounded;
    if (!search.was_cut) return search.was_stuck ? End::Bounded : End::Exhausted;
  }
  return End::Bounded;
}

// Nothing, unless the sort is that of the sets of a few values.
std::optional<Ids> ModelFinder::all_sets(SortId sort, std::size_t elements) {
  if (!values_.is_closed(sort) || !values_.is_collection(sort)) return std::nullopt;
  const Ids& cases = values_.cases(sort);
  if (cases.size() != 2 || !values_.is_built(cases[1])) return std::nullopt;
  const SymbolId join = terms_[cases[1]].symbol;
  if (!terms_.is_comm(join) || !terms_.head(cases[1]).attributes.idem || cases[0] != terms_.identity(join))
    return std::nullopt;
  const Ids& parts = terms_[cases[1]].args;
  const Id first = parts[terms_[parts[0]].sort == sort ? 1 : 0];
  if (terms_[first].shape != Shape::Variable || !has_elements(terms_[first].sort)) return std::nullopt;
  const Domain members = domain(terms_[first].sort, elements);
  Ids sets{cases[0]};
  for (const Id member : members.values) {
    if (2 * sets.size() > limits::kValuesOfDomain) return std::nullopt;
    for (const Id set : Ids(sets)) sets.push_back(normaliser_.evaluate(terms_.apply(join, {member, set})));
  }
  return members.is_whole ? std::optional(sets) : std::nullopt;
}

ModelFinder::Domain ModelFinder::domain(SortId sort, std::size_t elements) {
  if (const auto known = domains_.find({sort, elements}); known != domains_.end()) return known->second;
  if (std::optional<Ids> sets = all_sets(sort, elements)) return domains_[{sort, elements}] = {std::move(*sets), true};
  // Naming all elements in the formula keeps any of them from being left out as a copy of another.
  Ids named;
  for (const Sort* declared : terms_.sorts().declared()) {
    const SortId id = terms_.sorts().id(declared);
    if (has_elements(id)) named.push_back(terms_.make(Shape::Same, Ids(2, prover_.names().element(id, elements - 1))));
  }
  Domain found{};
  const End end = find(terms_.make(Shape::And, named), {prover_.names().fresh(sort)},
                       {elements, 2, limits::kStepsForDomain}, [&](const Model& model) {
                         add_unique(found.values, model.values[0]);
                         return found.values.size() == limits::kValuesOfDomain;
                       });
  const Signature& signature = terms_.signature();
  for (const Operator* op : signature.operators()) {
    if (op->arity() > 0 || !terms_.sorts().leq(terms_.sorts().id(op->result), sort) || op->builtin() != Builtin::None)
      continue;
    const Id constant = normaliser_.evaluate(terms_.apply(signature.symbol_of(op), {}));
    if (normaliser_.is_value(constant)) add_unique(found.values, constant);
  }
  found.is_whole = end == End::Exhausted;
  return domains_[{sort, elements}] = found;
}

std::vector<Replacements> assignments(ModelFinder& finder, const TermPool& terms, std::span<const Id> variables,
                                      std::size_t elements, std::size_t most) {
  std::vector<Replacements> all(1);
  for (const Id variable : variables) {
    std::vector<Replacements> longer;
    for (const Id value : finder.domain(terms[variable].sort, elements).values) {
      for (std::size_t i = 0; i < all.size() && longer.size() < most; ++i) {
        longer.emplace_back(all[i]).push_back({variable, value});
      }
    }
    all = std::move(longer);
  }
  return all;
}

Id all_instances(ModelFinder& finder, TermPool& terms, Id formula, std::size_t elements) {
  const std::vector<Id> variables = terms.leaves(formula, Shape::Variable);
  if (!std::ranges::all_of(variables,
                           [&](Id variable) { return finder.domain(terms[variable].sort, elements).is_whole; }))
    return Id::None;
  Ids instances;
  for (const Replacements& values : assignments(finder, terms, variables, elements, limits::kInstancesInModel)) {
    instances.push_back(terms.replace(formula, values));
  }
  return instances.size() == limits::kInstancesInModel ? Id::None : terms.make(Shape::And, std::move(instances));
}

Ids finite_hypotheses(ModelFinder& finder, Prover& prover) {
  const Equations& equations = prover.reading().equations();
  const auto is_chosen = [&](SymbolId symbol) { return prover.vocabulary().role(symbol) == OpRole::Unknown; };
  Ids found;
  for (const Equation* axiom : equations.axioms()) {
    const Id formula = equations.formula(*axiom);
    if (axiom->standing == Standing::Hypothesis && !axiom->is_ground() &&
        std::ranges::any_of(equations.reach(std::array{formula}), is_chosen) &&
        all_instances(finder, prover.terms(), formula, 1) != Id::None)
      found.push_back(formula);
  }
  return found;
}

Id axioms_to_meet(ModelFinder& finder, Prover& prover, std::size_t elements) {
  Ids parts(prover.facts().begin(), prover.facts().end());
  for (const Id formula : finite_hypotheses(finder, prover)) {
    if (const Id instances = all_instances(finder, prover.terms(), formula, elements); instances != Id::None)
      parts.push_back(instances);
  }
  return prover.terms().make(Shape::And, std::move(parts));
}

Case to_case(const TermPool& terms, const Replacements& replacements) {
  Case assumptions;
  for (const Replacement& pair : replacements)
    assumptions.push_back({terms.to_expr(pair.from), terms.to_expr(pair.to)});
  return assumptions;
}

}  // namespace doppio::solve

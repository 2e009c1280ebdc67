#include "solve/models.h"

#include <fmt/format.h>

#include "solve/counter_model.h"

namespace doppio::solve {
namespace {

class ModelSearch {
 public:
  ModelSearch(Bench& bench, ConditionId id)
      : bench_(bench),
        id_(id),
        group_(bench.reading.conditions()[id].group),
        prover_(bench, {.freeness = Freeness::OfAllSorts, .uses_hypotheses = false, .consequences_before = 0}),
        terms_(prover_.terms()),
        values_(prover_.values()),
        vocabulary_(prover_.vocabulary()) {
    std::vector<Id> formulas;
    for (const Equation* hypothesis : group_) formulas.push_back(bench.reading.equations().formula(*hypothesis));
    for (const SymbolId symbol : bench.reading.equations().reach(formulas)) {
      if (vocabulary_.role(symbol) == OpRole::Unknown) unknown_.push_back(symbol);
    }
  }

  void run() {
    Interpretation free;
    for (const SymbolId symbol : unknown_) {
      if (is_open_constant(symbol)) free.table.push_back({terms_.apply(symbol, {}), own_element(symbol)});
    }
    EquationList unmet = group_;
    std::erase_if(unmet, [&](const Equation* hypothesis) { return prove({hypothesis}, free, false).has_value(); });
    if (unmet.empty() ? accept(free, false) : by_table(unmet) || by_bodies()) return;
    // It may follow from the definitions after all.
    accept(free, true);
  }

 private:
  bool is_open_constant(SymbolId symbol) {
    const Symbol& head = terms_.signature().symbol(symbol);
    return head.arity() == 0 && values_.is_open(head.top().result);
  }

  Id own_element(SymbolId constant) {
    const Symbol& head = terms_.signature().symbol(constant);
    return terms_.leaf(Shape::Element, fmt::format("{}#", head.op->name.view()), head.top().result);
  }

  std::optional<kernel::Judgements> prove(const EquationList& hypotheses, const Interpretation& interpretation,
                                          bool by_induction) {
    const std::optional<std::vector<Sequent>> obligations =
        model_obligations(bench_.reading.equations(), hypotheses, interpretation);
    if (!obligations) return std::nullopt;
    kernel::Judgements proofs;
    for (const Sequent& obligation : *obligations) {
      std::optional<kernel::Judgement> proof =
          prover_.prove(obligation, {limits::kCasesForInductionStep, by_induction, false});
      if (!proof) return std::nullopt;
      proofs.push_back(std::move(*proof));
    }
    return proofs;
  }

  bool accept(const Interpretation& interpretation, bool by_induction) {
    const std::optional<kernel::Judgements> proofs = prove(group_, interpretation, by_induction);
    if (proofs) bench_.kernel.show_model(id_, interpretation, *proofs);
    return proofs.has_value();
  }

  // The sorts that a variable of the hypotheses ranges over, and that can do with a few elements.
  std::vector<SortId> finite_sorts(const EquationList& hypotheses, ModelFinder& finder) {
    std::vector<SortId> sorts;
    for (const Equation* hypothesis : hypotheses) {
      for (const Id variable : hypothesis->variables) {
        if (finder.has_elements(terms_[variable].sort)) add_unique(sorts, terms_[variable].sort);
      }
    }
    return sorts;
  }

  // A constant that patterns tell apart is a value to the finder, and has an element of its own in the model.
  Replacements pattern_constants() {
    Replacements named;
    for (const SymbolId symbol : vocabulary_.symbols()) {
      if (vocabulary_.role(symbol) == OpRole::Unknown && is_open_constant(symbol) &&
          vocabulary_.is_named_in_pattern(symbol))
        named.push_back({terms_.apply(symbol, {}), own_element(symbol)});
    }
    return named;
  }

  bool by_table(const EquationList& unmet) {
    Normaliser concrete(prover_, Normaliser::Mode::Concrete);
    concrete.constants_vary = true;
    ModelFinder finder(concrete);
    const Replacements named = pattern_constants();
    const std::vector<SortId> finite = finite_sorts(unmet, finder);
    for (std::size_t elements = 1; elements <= limits::kElements; ++elements) {
      Ids parts;
      for (const Equation* hypothesis : group_) {
        if (hypothesis->is_ground() || contains(unmet, hypothesis))
          parts.push_back(all_instances(finder, terms_, bench_.reading.equations().formula(*hypothesis), elements));
      }
      if (contains(parts, Id::None)) return false;
      const Id all = terms_.make(Shape::And, parts);
      const std::vector<Id> quoted = terms_.leaves(all, Shape::Unknown);
      std::optional<Model> found;
      finder.find(all, Ids(quoted.begin(), quoted.end()), {elements, limits::kLargestValue, limits::kStepsForModel},
                  [&](const Model& model) {
                    found = model;
                    return true;
                  });
      if (!found) continue;
      Interpretation interpretation{.table = named};
      for (std::size_t i = 0; i < quoted.size(); ++i)
        interpretation.table.push_back({quoted[i], terms_.replace(found->values[i], named)});
      for (const Replacement& call : found->interpretation)
        interpretation.table.push_back({terms_.replace(call.from, named), terms_.replace(call.to, named)});
      for (const SortId sort : finite) {
        Ids& domain = interpretation.domains.emplace_back(sort, Ids()).second;
        for (const Id value : finder.domain(sort, elements).values) add_unique(domain, terms_.replace(value, named));
      }
      if (accept(interpretation, false)) return true;
    }
    return false;
  }

  // Small terms over the arguments of a call, for its value.
  Ids bodies_for(Id call, ModelFinder& finder) {
    const SortId result = terms_.head(call).top().result;
    Ids found = finder.domain(result, 1).values;
    found.resize(std::min<std::size_t>(found.size(), 3));
    for (const Id variable : terms_[call].args) {
      if (terms_.sorts().leq(terms_[variable].sort, result)) found.push_back(variable);
      const Operator* add = terms_.signature().builtin_operator(Builtin::Add);
      if (add && values_.is_integer(terms_[variable].sort) && values_.is_integer(result))
        found.push_back(terms_.apply(terms_.signature().symbol_of(add), {variable, terms_.integer(1)}));
    }
    const Ids& args = terms_[call].args;
    if (terms_.is_boolean(call) && args.size() == 2 && terms_[args[0]].sort == terms_[args[1]].sort)
      found.push_back(terms_.same(args[0], args[1]));
    return found;
  }

  // Each open sort has one element, and each unknown operator a very simple definition.
  bool by_bodies() {
    Normaliser concrete(prover_, Normaliser::Mode::Concrete);
    concrete.constants_vary = true;
    ModelFinder finder(concrete);
    Interpretation interpretation{.table = pattern_constants()};
    for (const SortId sort : finite_sorts(group_, finder)) {
      Ids& domain = interpretation.domains.emplace_back(sort, Ids()).second;
      for (const Id value : finder.domain(sort, 1).values)
        add_unique(domain, terms_.replace(value, interpretation.table));
    }
    std::vector<Ids> choices;
    for (const SymbolId symbol : unknown_) {
      if (is_open_constant(symbol) && vocabulary_.is_named_in_pattern(symbol)) continue;
      Ids args;
      for (std::size_t i = 0; i < terms_.signature().symbol(symbol).arity(); ++i)
        args.push_back(bench_.reading.recursions().parameter(symbol, i));
      interpretation.bodies.push_back({terms_.apply(symbol, std::move(args)), Id::None});
      if (choices.emplace_back(bodies_for(interpretation.bodies.back().from, finder)).empty()) return false;
    }
    for (std::size_t number = 0; number < limits::kGuessedModels && !choices.empty(); ++number) {
      std::size_t digits = number;
      for (std::size_t i = 0; i < choices.size(); ++i) {
        interpretation.bodies[i].to = terms_.replace(choices[i][digits % choices[i].size()], interpretation.table);
        digits /= choices[i].size();
      }
      if (digits > 0) break;
      if (accept(interpretation, false)) return true;
    }
    return false;
  }

  Bench& bench_;
  ConditionId id_;
  const EquationList& group_;
  Prover prover_;
  TermPool& terms_;
  const Values& values_;
  const Vocabulary& vocabulary_;
  std::vector<SymbolId> unknown_;
};

}  // namespace

void find_model(Bench& bench, ConditionId id) { ModelSearch(bench, id).run(); }

std::optional<ConditionWitness> find_contradiction(Bench& bench, const EquationList& hypotheses) {
  TermPool& terms = bench.reading.terms();
  Prover definitions(bench, {.uses_hypotheses = false, .consequences_before = 0});
  Problem all{Id::False};
  for (const Equation* hypothesis : hypotheses) {
    const Id formula = bench.reading.equations().formula(*hypothesis);
    if (hypothesis->is_ground()) {
      all.assumptions.push_back(formula);
      continue;
    }
    all.premises.push_back({"a hypothesis", formula});
    // An instance on one unknown of each sort, and one that is false in some model and so perhaps in all.
    Replacements alike;
    for (const Id variable : hypothesis->variables)
      alike.push_back({variable, terms.leaf(Shape::Unknown, "some#", terms[variable].sort)});
    all.assumptions.push_back(terms.replace(formula, alike));
    const Id claim = terms.reshape(formula, Shape::Variable, Shape::Unknown);
    const std::vector<Id> unknowns = terms.leaves(claim, Shape::Unknown);
    Normaliser concrete(definitions, Normaliser::Mode::Concrete);
    if (const std::optional<Model> model = find_counter_model(
            concrete, {claim}, {}, Ids(unknowns.begin(), unknowns.end()), limits::kStepsForWitness)) {
      Replacements values;
      for (std::size_t i = 0; i < unknowns.size(); ++i)
        values.push_back({unknowns[i], terms.reshape(model->values[i], Shape::Element, Shape::Unknown)});
      all.assumptions.push_back(terms.replace(claim, values));
    }
  }
  for (const Hypothesis& lemma : bench.conditions.lemmas) all.premises.push_back(definitions.recall(lemma));
  bench.names.restart(all.assumptions);
  if (!definitions.prove(all, {limits::kCasesForCondition, true, false}).proof) return std::nullopt;
  return ConditionWitness{};
}

}  // namespace doppio::solve

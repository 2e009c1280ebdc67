#include "solve/counter_model.h"

#include "logic/lookup.h"

namespace doppio::solve {
namespace {

class Constraints {
 public:
  Constraints(Prover& prover, std::span<const Id> shown, const Replacements& choices)
      : prover_(prover),
        reading_(prover.reading()),
        vocabulary_(prover.vocabulary()),
        terms_(prover.terms()),
        choices_(choices),
        shown_(shown.begin(), shown.end()) {
    for (const Replacement& choice : choices) {
      shown_.insert(shown_.end(), {choice.from, choice.to});
      if (terms_[choice.from].shape == Shape::Application) add_unique(interpreted_, terms_[choice.from].symbol);
    }
    seen_ = reading_.equations().reach(as_span(shown_));
    for (const SymbolId symbol : seen_)
      add_unique(kinds_, terms_.sorts().kind(terms_.signature().symbol(symbol).top().result));
    for (const Id element : elements()) add_unique(kinds_, terms_.sorts().kind(terms_[element].sort));
  }

  std::optional<reason::MayBreak> doubt(const ModelCheck& hold) {
    for (const SymbolId symbol : interpreted_) {
      if (terms_.is_assoc(symbol) || terms_.identity(symbol) != Id::None)
        return reason::MayBreak{std::nullopt, terms_.signature().symbol(symbol).op};
    }
    ConditionIds of_module = reading_.conditions().of_ground_equations();
    for (const Equation* axiom : reading_.equations().axioms()) {
      if (axiom->standing == Standing::Hypothesis)
        add_unique(of_module, reading_.conditions().of_axiom_among_all(*axiom));
    }
    for (const ConditionId id : of_module) {
      if (!conditions().show(id) && conditions().refute(id))
        return reason::MayBreak{reading_.conditions()[id].subject.axioms[0], nullptr};
    }
    // Operators have to respect a coarser `_=_`, which a table of calls need not.
    const EquationList& coarse =
        prover_.definitions(terms_.signature().symbol_of(terms_.signature().builtin_operator(Builtin::Equals)));
    for (const Replacement& choice : choices_) {
      if (std::ranges::any_of(terms_[choice.from].args, [&](Id arg) { return terms_.is_coarse(terms_[arg].sort); }) &&
          !coarse.empty())
        return reason::MayBreak{*coarse[0]->written, nullptr};
    }
    // With a false law, what a call comes to depends on how it is written.
    for (const SymbolId symbol : seen_) {
      // A projection has a reading in which its law holds.
      if (projected_pair(reading_.equations(), symbol)) continue;
      for (const Overlap* overlap : reading_.overlaps().of(symbol)) {
        const ConditionId id = reading_.conditions().of_overlap(*overlap);
        if ((overlap->is_law || overlap->is_shadowed) && !conditions().show(id) && conditions().refute(id))
          return reason::MayBreak{*overlap->equation->written, nullptr};
      }
    }
    const EquationList axioms = at_stake();
    for (const Equation* axiom : axioms) {
      if (axiom->standing == Standing::Consequence && conditions().refute(reading_.conditions().of_axiom(*axiom)))
        return reason::MayBreak{*axiom->written, nullptr};
    }
    EquationList open = axioms;
    std::erase_if(open, [&](const Equation* axiom) {
      return (axiom->standing == Standing::Consequence && !may_merge_values(*axiom)) || agrees_on_small_runs(*axiom);
    });
    // The search for a witness has tried only a few elements, and an axiom may rule out more.
    Normaliser concrete(prover_, Normaliser::Mode::Concrete);
    if (ModelFinder finder(concrete); elements_needed(finder) > limits::kElements) {
      for (const Equation* axiom : reading_.equations().axioms()) {
        if (!axiom->is_ground() && is_constraint(*axiom)) add_unique(open, axiom);
      }
    }
    for (const Equation* axiom : hold ? reading_.equations().axioms() : EquationList()) {
      if (is_fact(reading_, *axiom)) open.push_back(axiom);
    }
    std::vector<Id> formulas;
    for (const Equation* axiom : open) formulas.push_back(reading_.equations().formula(*axiom));
    if (open.empty() || (hold ? hold(formulas) : can_be_met(open))) return std::nullopt;
    return reason::MayBreak{*open[0]->written, nullptr};
  }

 private:
  SideConditions& conditions() { return prover_.bench().conditions; }
  std::vector<Id> elements() { return terms_.leaves(terms_.make(Shape::Or, shown_), Shape::Element); }

  // A catch-all is meant to yield. Any other equation is meant as it stands.
  bool is_constraint(const Equation& equation) {
    if (equation.standing == Standing::Hypothesis)
      return !is_fact(reading_, equation) && !holds_in_free_model(equation);
    if (equation.standing == Standing::Consequence)
      return !conditions().show(reading_.conditions().of_axiom(equation)) && !holds_in_free_model(equation);
    return std::ranges::any_of(reading_.overlaps().of(equation), [&](const Overlap* overlap) {
      return !overlap->is_exception && !conditions().show(reading_.conditions().of_overlap(*overlap));
    });
  }

  bool holds_in_free_model(const Equation& hypothesis) {
    Prover free(prover_.bench(),
                {.freeness = Freeness::OfAllSorts, .uses_hypotheses = false, .consequences_before = 0});
    const ScopedValue names(prover_.names().in_use, prover_.names().in_use);
    const Id formula = terms_.reshape(reading_.equations().formula(hypothesis), Shape::Variable, Shape::Unknown);
    return free.prove(Sequent{{}, formula}, {limits::kCasesForInductionStep, false, false}).has_value();
  }

  // Whether it may make two normal forms equal that the counterexample takes for different.
  bool may_merge_values(const Equation& equation) {
    const auto compares_seen = [&](Id part) {
      if (terms_[part].shape != Shape::Same) return false;
      const SortId compared = terms_[terms_[part].args[0]].sort;
      return prover_.values().is_open(compared) && contains(kinds_, terms_.sorts().kind(compared));
    };
    std::vector<Id> equalities;
    if (equation.standing == Standing::Hypothesis)
      terms_.collect(reading_.equations().formula(equation), compares_seen, equalities);
    if (!equalities.empty()) return true;
    const Node& lhs = terms_[equation.lhs];
    const Id side = lhs.shape == Shape::Same ? lhs.args[0] : equation.lhs;
    const SortId sort = terms_[side].sort;
    if (!contains(kinds_, terms_.sorts().kind(sort)) || vocabulary_.is_builtin(sort)) return false;
    return !vocabulary_.is_tight(sort) || terms_[side].shape == Shape::Variable || prover_.values().is_built(side);
  }

  // Whether it may leave too few elements in a sort of the counterexample, as `U:Box = V:Box` does for the contents.
  // An inequality asks for more. A consequence that fails on a single element is false whatever the size.
  bool may_bound_size(const Equation& axiom) {
    const auto holds_seen = [&](Id variable) {
      return std::ranges::any_of(prover_.values().open_parts(terms_[variable].sort),
                                 [&](SortId part) { return contains(kinds_, terms_.sorts().kind(part)); });
    };
    const bool is_inequality =
        terms_[axiom.lhs].shape == Shape::Same && axiom.rhs == Id::False && axiom.condition == Id::True;
    if (axiom.standing == Standing::Definition || is_inequality || std::ranges::none_of(axiom.variables, holds_seen))
      return false;
    if (axiom.standing == Standing::Hypothesis) return true;
    const ConditionId id = reading_.conditions().of_axiom(axiom);
    if (conditions().show(id) || !conditions().refute(id)) return false;
    Normaliser concrete(prover_, Normaliser::Mode::Concrete);
    concrete.constants_vary = true;
    const Id formula = terms_.reshape(reading_.equations().formula(axiom), Shape::Variable, Shape::Unknown);
    try {
      return !can_hold(concrete, terms_.negate(formula), 1);
    } catch (const GiveUp&) {
      return true;
    }
  }

  // Whether small values make it true, with so many elements in each open sort.
  bool can_hold(Normaliser& concrete, Id formula, std::size_t elements) {
    const ScopedValue names(prover_.names().in_use, prover_.names().in_use);
    prover_.names().restart(terms_.leaves(formula, Shape::Unknown));
    return ModelFinder(concrete).find(formula, {}, {elements, limits::kLargestValue, limits::kStepsForModel},
                                      [](const Model&) { return true; }) == ModelFinder::End::Stopped;
  }

  // The constraints that bear on the counterexample, at first hand or through other constraints.
  EquationList at_stake() {
    EquationList candidates = reading_.equations().axioms();
    for (const SymbolId symbol : vocabulary_.symbols()) {
      for (const Equation* definition : prover_.definitions(symbol)) {
        if (definition->standing == Standing::Definition) candidates.push_back(definition);
      }
    }
    EquationList found;
    std::vector<SymbolId> chosen = interpreted_;
    for (bool grew = true; std::exchange(grew, false);) {
      std::erase_if(candidates, [&](const Equation* equation) {
        const std::vector<SymbolId> cone =
            reading_.equations().reach(std::array{reading_.equations().formula(*equation)});
        const Node& lhs = terms_[equation->lhs];
        const bool is_about_seen = equation->standing == Standing::Consequence && lhs.shape == Shape::Application &&
                                   contains(seen_, lhs.symbol);
        if (std::ranges::find_first_of(cone, chosen) == cone.end() && !may_merge_values(*equation) && !is_about_seen &&
            !may_bound_size(*equation))
          return false;
        if (!is_constraint(*equation)) return true;
        found.push_back(equation);
        grew = true;
        for (const SymbolId symbol : cone) {
          if (!vocabulary_.is_loose(symbol)) continue;
          add_unique(chosen, symbol);
          // An operator that is one to one makes the size of its result's sort matter too.
          const SortId result = terms_.signature().symbol(symbol).top().result;
          if (equation->standing == Standing::Hypothesis && prover_.values().is_open(result))
            add_unique(kinds_, terms_.sorts().kind(result));
        }
        return true;
      });
    }
    return found;
  }

  // The number of elements of each loose sort that the counterexample needs.
  std::size_t elements_needed(ModelFinder& finder) {
    std::size_t needed = 1;
    for (const Id element : elements()) {
      const SortId sort = terms_[element].sort;
      if (finder.has_elements(sort)) needed = std::max(needed, prover_.names().index_of_element(element) + 1);
    }
    return needed;
  }

  // Whether the results of `term` may hold something that a model chooses. Conditions only pick among the results.
  bool may_give_choice(Id term, HashSet<SymbolId>& seen) {
    const Node& node = terms_[term];
    if (node.shape == Shape::Variable) return prover_.values().is_open(node.sort);
    if (node.shape == Shape::If) return may_give_choice(node.args[1], seen) || may_give_choice(node.args[2], seen);
    if (node.shape != Shape::Application) return !node.args.empty();
    if (vocabulary_.role(node.symbol) == OpRole::Unknown) return true;
    const bool observes = std::ranges::any_of(node.args, [&](Id arg) { return is_state(arg); });
    const auto in_result = [&](const Equation* definition) { return may_give_choice(definition->rhs, seen); };
    return (seen.insert(node.symbol).second && std::ranges::any_of(prover_.definitions(node.symbol), in_result)) ||
           (!observes && std::ranges::any_of(node.args, [&](Id arg) { return may_give_choice(arg, seen); }));
  }

  bool is_state(Id term) { return terms_[term].sort == prover_.policy().opaque; }

  // Two equations of an observer may disagree only in states that no run reaches. If no choice is among their results,
  // they constrain no model: like a consequence, they count as true unless a small run shows otherwise.
  bool agrees_on_small_runs(const Equation& definition) {
    HashSet<SymbolId> seen;
    if (definition.standing != Standing::Definition ||
        std::ranges::none_of(terms_[definition.lhs].args, [&](Id arg) { return is_state(arg); }) ||
        may_give_choice(definition.lhs, seen))
      return false;
    Normaliser normaliser(prover_, Normaliser::Mode::Concrete);
    for (const Replacement& choice : choices_) normaliser.assume(choice.from, {choice.to});
    const auto disagrees = [&](const CriticalPair& pair) {
      const Id breach = terms_.all({pair.condition, terms_.negate(terms_.same(pair.left, pair.right))});
      return can_hold(normaliser, breach, limits::kElements);
    };
    try {
      return std::ranges::all_of(reading_.overlaps().of(definition), [&](const Overlap* overlap) {
        return overlap->is_exception || (overlap->is_complete && std::ranges::none_of(overlap->pairs, disagrees));
      });
    } catch (const GiveUp&) {
      return false;
    }
  }

  // Whether the choices extend to a finite model in which all instances of `axioms` hold.
  bool can_be_met(const EquationList& axioms) {
    Normaliser normaliser(prover_, Normaliser::Mode::Concrete);
    for (const Replacement& choice : choices_) normaliser.assume(choice.from, {choice.to});
    ModelFinder finder(normaliser);
    // No table of calls shows that an operator obeys its attributes.
    const auto has_no_laws = [&](const Model& model) {
      return std::ranges::none_of(model.interpretation, [&](const Replacement& call) {
        return terms_.is_assoc(terms_[call.from].symbol) || terms_.identity(terms_[call.from].symbol) != Id::None;
      });
    };
    try {
      const std::size_t needed = elements_needed(finder);
      for (std::size_t elements = needed; elements <= std::max(needed, limits::kElements); ++elements) {
        Ids parts(prover_.facts().begin(), prover_.facts().end());
        for (const Equation* axiom : axioms) {
          const std::vector<SymbolId> cone = reading_.equations().reach(std::array{axiom->lhs});
          if (std::ranges::any_of(cone, [&](SymbolId symbol) {
                return vocabulary_.role(symbol) == OpRole::Unknown && terms_.is_assoc(symbol);
              }))
            return false;
          parts.push_back(all_instances(finder, terms_, reading_.equations().formula(*axiom), elements));
        }
        if (contains(parts, Id::None)) return false;
        if (finder.find(terms_.make(Shape::And, std::move(parts)), {},
                        {elements, limits::kLargestValue, limits::kStepsForModel},
                        has_no_laws) == ModelFinder::End::Stopped)
          return true;
      }
    } catch (const GiveUp&) {
      return false;
    }
    return false;
  }

  Prover& prover_;
  const Reading& reading_;
  const Vocabulary& vocabulary_;
  TermPool& terms_;
  const Replacements& choices_;
  Ids shown_;
  std::vector<SymbolId> interpreted_;
  std::vector<SymbolId> seen_;
  std::vector<SortId> kinds_;
};

}  // namespace

std::optional<Model> find_counter_model(Normaliser& concrete, const Problem& problem, const std::vector<Id>& hint,
                                        const Ids& wanted, std::uint64_t work) {
  TermPool& terms = concrete.terms();
  ModelFinder finder(concrete);
  const bool has_elements = std::ranges::any_of(
      terms.sorts().declared(), [&](const Sort* sort) { return finder.has_elements(terms.sorts().id(sort)); });
  std::optional<Model> found;
  for (const bool hinted : {true, false}) {
    for (std::size_t elements = 1;
         elements <= (has_elements ? limits::kElements : 1) && !found && (!hinted || !hint.empty()); ++elements) {
      Ids parts = hinted ? Ids(hint.begin(), hint.end()) : Ids();
      parts.insert(parts.end(), concrete.prover().facts().begin(), concrete.prover().facts().end());
      parts.insert(parts.end(), problem.assumptions.begin(), problem.assumptions.end());
      parts.push_back(terms.negate(problem.goal));
      for (const Premise& premise : problem.premises)
        parts.push_back(all_instances(finder, terms, premise.formula, elements));
      if (contains(parts, Id::None)) return std::nullopt;
      try {
        const Id formula = terms.make(Shape::And, parts);
        const std::vector<Id> unknowns = terms.leaves(formula, Shape::Unknown);
        Ids all = wanted;
        all.insert(all.end(), unknowns.begin(), unknowns.end());
        finder.find(formula, all, {elements, limits::kLargestValue, work}, [&](const Model& model) {
          // On the way it has taken each call to have its declared sort, which the values may belie.
          Replacements values;
          for (const Id unknown : unknowns) values.push_back({unknown, model.values[wanted.size() + values.size()]});
          if (concrete.evaluate(terms.replace(formula, values)) == Id::False) return false;
          found = model;
          found->values.resize(wanted.size());
          return true;
        });
      } catch (const GiveUp&) {
        concrete.retract_all();
      }
    }
  }
  return found;
}

std::optional<reason::MayBreak> doubtful_axiom(Prover& prover, std::span<const Id> shown, const Replacements& choices,
                                               const ModelCheck& hold) {
  return Constraints(prover, shown, choices).doubt(hold);
}

}  // namespace doppio::solve

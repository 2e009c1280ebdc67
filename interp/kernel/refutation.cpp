#include "kernel/refutation.h"

#include "kernel/kernel.h"
#include "support/budget.h"

namespace doppio::kernel {
namespace {

using namespace logic;

// `left` equals `right` wherever the assumptions hold.
struct Conclusion {
  Id left = Id::None;
  Id right = Id::None;
  Ids assumptions{};  // Sorted.
};

class Checker {
 public:
  Checker(const Reading& reading, Arithmetic& arithmetic, const Certificate& certificate,
          std::span<const Sequent> judged, Basis& basis)
      : reading_(reading),
        values_(reading.values()),
        terms_(reading.terms()),
        arithmetic_(arithmetic),
        certificate_(certificate),
        judged_(judged),
        basis_(basis) {}

  Ids refuted_by(StepId last) {
    require(last != StepId::Reflexivity && index_of(last) < certificate_.size(), "the last step exists");
    std::vector<bool> is_needed(index_of(last) + 1);
    is_needed.back() = true;
    std::size_t count = 0;
    for (std::size_t index = index_of(last); index > 0; --index) {
      if (!is_needed[index]) continue;
      ++count;
      for (const StepId premise : certificate_[static_cast<StepId>(index)].premises) {
        require(index_of(premise) < index, "a premise comes before its step");
        is_needed[index_of(premise)] = true;
      }
    }
    conclusions_.reserve(count);
    for (std::size_t index = 1; index < is_needed.size(); ++index) {
      if (!is_needed[index]) continue;
      budget::poll();
      Conclusion next = conclude(certificate_[static_cast<StepId>(index)]);
      conclusions_.emplace(static_cast<StepId>(index), std::move(next));
    }
    return refutation(last).assumptions;
  }

 private:
  using Step = Certificate::Step;

  const Conclusion& premise(StepId id) {
    require(id != StepId::Reflexivity, "the premise is a step");
    return conclusions_.at(id);
  }

  Id formula(StepId id) { return terms_.same(premise(id).left, premise(id).right); }

  const Conclusion& refutation(StepId id) {
    require(formula(id) == Id::False, "the premise is a contradiction");
    return premise(id);
  }

  // Adds what a premise assumes, `but` one formula.
  static void assume_too(Conclusion& conclusion, const Conclusion& premise, Id but = Id::None) {
    for (const Id assumption : premise.assumptions) {
      const auto place = std::ranges::lower_bound(conclusion.assumptions, assumption);
      if (assumption != but && (place == conclusion.assumptions.end() || *place != assumption))
        conclusion.assumptions.insert(place, assumption);
    }
  }

  void use_guard(Conclusion& conclusion, Id guard, StepId proof) {
    require(guard == (proof == StepId::Reflexivity ? Id::True : formula(proof)), "the premise is the guard");
    if (proof != StepId::Reflexivity) assume_too(conclusion, premise(proof));
  }

  [[nodiscard]] bool same_kind(Id a, Id b) const { return terms_.sorts().same_kind(terms_[a].sort, terms_[b].sort); }

  static void require_shape(const Step& step, std::size_t terms, std::size_t premises) {
    require(step.terms.size() == terms && step.premises.size() == premises, "the step has the parts of its rule");
  }

  const Equation& equation_named(const Step& step) {
    require(step.index < reading_.equations().all().size(), "the equation exists");
    return reading_.equations().all()[step.index];
  }

  Conclusion conclude(const Step& step) {
    for (const Id term : step.terms) {
      require(terms_.has(term), "the term exists");
      basis_.is_in_free_model |= terms_[term].has_elements;
    }
    switch (step.rule) {
      case Rule::Assume: return assume(step);
      case Rule::Instance: return instance(step);
      case Rule::Equation: return equation(step);
      case Rule::Congruence: return congruence(step);
      case Rule::Chain: return chain(step);
      case Rule::Restate: return restate(step);
      case Rule::Part: return part(step);
      case Rule::Builtin: return builtin(step);
      case Rule::Freeness: return freeness(step);
      case Rule::Cut: return cut(step);
      case Rule::Resolve: return resolve(step);
      case Rule::Split:
      case Rule::SplitAtEnd: return split(step);
      case Rule::Arithmetic: return arithmetic(step);
      case Rule::Judged: return judged(step);
    }
    throw Refusal{"the rule exists"};
  }

  Conclusion assume(const Step& step) {
    require_shape(step, 1, 0);
    require(terms_.is_boolean(step.terms[0]), "an assumption is a formula");
    return {step.terms[0], Id::True, {step.terms[0]}};
  }

  Conclusion instance(const Step& step) {
    require(step.terms.size() % 2 == 0 && step.premises.size() == 1, "the step has the parts of its rule");
    Replacements values;
    for (std::size_t i = 0; i < step.terms.size(); i += 2) {
      const Node& variable = terms_[step.terms[i]];
      require(variable.shape == Shape::Variable, "only a variable is instantiated");
      require(values_.membership(step.terms[i + 1], variable.sort) == Id::True, "a variable gets a term of its sort");
      values.push_back({step.terms[i], step.terms[i + 1]});
    }
    const Conclusion& general = premise(step.premises[0]);
    return {terms_.replace(general.left, values), terms_.replace(general.right, values), general.assumptions};
  }

  void use_sorts_of(const Equation& definition) {
    if (const std::optional<ConditionId> fits = reading_.conditions().sorts_of(definition))
      basis_.conditions.insert(*fits);
  }

  Conclusion equation(const Step& step) {
    const Equation& equation = equation_named(step);
    require_shape(step, equation.variables.size(), 1);
    Replacements values;
    for (std::size_t i = 0; i < step.terms.size(); ++i) {
      require(same_kind(equation.variables[i], step.terms[i]), "a variable gets a term of its kind");
      values.push_back({equation.variables[i], step.terms[i]});
    }
    if (equation.standing == Standing::Definition || equation.standing == Standing::Prelude) {
      const SymbolId head = terms_[equation.lhs].symbol;
      require(contains(reading_.equations().definitions(head), &equation), "the equation is a definition");
      if (equation.standing == Standing::Definition) basis_.unfolded.insert(head);
      use_sorts_of(equation);
    } else {
      use_axiom(reading_, equation, basis_);
    }
    const auto is_excused = [&](const Overlap& overlap) {
      if (!contains(certificate_.excused, &overlap)) return false;
      basis_.conditions.insert(reading_.conditions().of_overlap(overlap));
      if (overlap.kind == Overlap::Kind::Earlier) use_sorts_of(*overlap.rival);
      return true;
    };
    Conclusion conclusion{terms_.replace(equation.lhs, values), terms_.replace(equation.rhs, values)};
    use_guard(conclusion, reading_.overlaps().guard(equation, values, is_excused), step.premises[0]);
    return conclusion;
  }

  Conclusion congruence(const Step& step) {
    require(!step.terms.empty(), "the step has the parts of its rule");
    const Id model = step.terms[0];
    const Node& node = terms_[model];
    Ids args = node.args;
    if (step.terms.size() > 1) {
      require(node.shape == Shape::Application && terms_.is_assoc(node.symbol) && step.terms.size() > 2,
              "only a collection is regrouped");
      args.assign(step.terms.begin() + 1, step.terms.end());
      require(std::ranges::all_of(args, [&](Id arg) { return same_kind(arg, model); }),
              "the parts are of the kind of the whole");
    }
    require(!args.empty() && args.size() == step.premises.size(), "there is a premise for each argument");
    Conclusion conclusion{terms_.with_args(model, args)};
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (step.premises[i] == StepId::Reflexivity) continue;
      const Conclusion& of_argument = premise(step.premises[i]);
      require(of_argument.left == args[i], "the premise is about its argument");
      args[i] = of_argument.right;
      assume_too(conclusion, of_argument);
    }
    conclusion.right = node.shape == Shape::Application ? terms_.with_args(model, std::move(args))
                                                        : terms_.fold(node.shape, std::move(args));
    return conclusion;
  }

  Conclusion chain(const Step& step) {
    require_shape(step, 0, 2);
    Conclusion conclusion = premise(step.premises[0]);
    const Conclusion& second = premise(step.premises[1]);
    require(conclusion.right == second.left, "the two premises meet");
    conclusion.right = second.right;
    assume_too(conclusion, second);
    return conclusion;
  }

  Conclusion restate(const Step& step) {
    require_shape(step, 2, 1);
    const Conclusion& known = premise(step.premises[0]);
    const bool is_turned = known.left == step.terms[1] && known.right == step.terms[0];
    require(is_turned || (same_kind(step.terms[0], step.terms[1]) &&
                          terms_.same(step.terms[0], step.terms[1]) == formula(step.premises[0])),
            "it is the same formula");
    return {step.terms[0], step.terms[1], known.assumptions};
  }

  Conclusion part(const Step& step) {
    require_shape(step, 0, 1);
    const Node& whole = terms_[formula(step.premises[0])];
    const bool denies_all = whole.shape == Shape::Not && terms_[whole.args[0]].shape == Shape::Or;
    require(whole.shape == Shape::And || denies_all, "the premise is a conjunction");
    const Ids& parts = denies_all ? terms_[whole.args[0]].args : whole.args;
    require(step.index < parts.size(), "the conjunct exists");
    return {denies_all ? terms_.negate(parts[step.index]) : parts[step.index], Id::True,
            premise(step.premises[0]).assumptions};
  }

  Conclusion builtin(const Step& step) {
    require_shape(step, 1, 0);
    const Id value = reading_.evaluate(step.terms[0]);
    require(value != Id::None, "the built-in operator has a value there");
    if (terms_.builtin(step.terms[0]) == Builtin::HasSort) basis_.terms.insert(step.terms[0]);
    return {step.terms[0], value};
  }

  Conclusion freeness(const Step& step) {
    require_shape(step, 1, 1);
    require(terms_[step.terms[0]].shape == Shape::Same, "it is an equality");
    const Decomposition simpler = decompose(reading_.equations(), certificate_.freeness, step.terms[0]);
    require(simpler.result != Id::None, "the constructors are free");
    basis_.is_in_free_model |= certificate_.freeness == Freeness::OfAllSorts;
    basis_.terms.insert(step.terms[0]);
    Conclusion conclusion{step.terms[0], simpler.result};
    use_guard(conclusion, simpler.guard, step.premises[0]);
    return conclusion;
  }

  Conclusion cut(const Step& step) {
    require_shape(step, 0, 2);
    const Conclusion& main = premise(step.premises[1]);
    Conclusion conclusion{main.left, main.right, premise(step.premises[0]).assumptions};
    assume_too(conclusion, main, formula(step.premises[0]));
    return conclusion;
  }

  Conclusion resolve(const Step& step) {
    require_shape(step, 1, 2);
    const Id pivot = step.terms[0];
    require(terms_.is_boolean(pivot) && !terms_[pivot].has_variables, "the pivot is a formula without variables");
    Conclusion conclusion{Id::False, Id::True};
    assume_too(conclusion, refutation(step.premises[0]), pivot);
    assume_too(conclusion, refutation(step.premises[1]), terms_.negate(pivot));
    return conclusion;
  }

  Conclusion split(const Step& step) {
    require(!step.terms.empty() && step.index < terms_.sorts().size(), "the step has the parts of its rule");
    const Id subject = step.terms[0];
    const auto sort = static_cast<SortId>(step.index);
    using Form = Induction::Expansion::Form;
    const std::optional<Ids> patterns =
        patterns_of(values_, sort, step.rule == Rule::Split ? Form::Constructors : Form::LastElement);
    require(patterns.has_value(), "the values of the sort are listed");
    require(!terms_[subject].has_variables && values_.membership(subject, sort) == Id::True,
            "the term is of that sort, and has no variables");
    const Ids& cases = *patterns;
    require(cases.size() == step.premises.size(), "there is a premise for each case");
    basis_.terms.insert(terms_.leaf(Shape::Variable, "split#", sort));
    Conclusion conclusion{Id::False, Id::True};
    std::span<const Id> fresh = step.terms.subspan(1);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      std::vector<Id> parts;
      Conclusion rest;
      assume_too(rest, refutation(step.premises[i]), terms_.same(subject, name_parts(terms_, cases[i], fresh, parts)));
      for (const Id part : parts) {
        const auto mentions_it = [&](Id term) { return terms_.occurs(part, term); };
        require(!mentions_it(subject) && std::ranges::none_of(rest.assumptions, mentions_it),
                "the parts of a case are new");
      }
      assume_too(conclusion, rest);
      basis_.terms.insert(cases[i]);
    }
    return conclusion;
  }

  Conclusion arithmetic(const Step& step) {
    Conclusion conclusion{Id::False, Id::True};
    std::vector<Id> formulas;
    for (const StepId id : step.premises) {
      formulas.push_back(formula(id));
      assume_too(conclusion, premise(id));
    }
    require(arithmetic_.refutes(formulas), "Z3 finds a contradiction");
    return conclusion;
  }

  Conclusion judged(const Step& step) {
    require(step.index < judged_.size() && !terms_[judged_[step.index].goal].has_variables,
            "the judgement is given, and its goal has no variables");
    Conclusion conclusion{Id::False, Id::True};
    assume_too(conclusion, {.assumptions = judged_[step.index].hypotheses});
    assume_too(conclusion, {.assumptions = {terms_.negate(judged_[step.index].goal)}});
    return conclusion;
  }

  const Reading& reading_;
  const Values& values_;
  TermPool& terms_;
  Arithmetic& arithmetic_;
  const Certificate& certificate_;
  std::span<const Sequent> judged_;
  Basis& basis_;
  HashMap<StepId, Conclusion> conclusions_;
};

}  // namespace

void use_axiom(const Reading& reading, const Equation& axiom, Basis& basis) {
  require(contains(reading.equations().axioms(), &axiom), "the equation is an axiom");
  basis.conditions.insert(reading.conditions().of_axiom(axiom));
  basis.terms.insert(reading.equations().formula(axiom));
}

Id name_parts(TermPool& terms, Id pattern, std::span<const Id>& fresh, std::vector<Id>& used) {
  Replacements names;
  for (const Id variable : terms.leaves(pattern, Shape::Variable)) {
    require(!fresh.empty(), "each part has a name");
    const Id name = fresh.front();
    fresh = fresh.subspan(1);
    // An unknown that is no variable is a backquoted constant, of which the module may speak.
    require(terms[name].shape == Shape::Unknown && terms[name].leaf.is_variable() &&
                terms[name].sort == terms[variable].sort && !contains(used, name),
            "the parts are different unknowns of their sorts");
    used.push_back(name);
    names.push_back({variable, name});
  }
  return terms.replace(pattern, names);
}

Ids check_refutation(const Reading& reading, Arithmetic& arithmetic, const Certificate& certificate, StepId last,
                     std::span<const Sequent> judged, Basis& basis) {
  return Checker(reading, arithmetic, certificate, judged, basis).refuted_by(last);
}

}  // namespace doppio::kernel

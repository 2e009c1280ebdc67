#include "prove/invariant/replay.h"

#include "explore/successors.h"
#include "support/budget.h"
#include "term/convert.h"
#include "term/expr_theory.h"

namespace doppio::solve {
namespace {

Axiom equation(Expr lhs, Expr rhs) {
  Axiom axiom;
  axiom.lhs = std::move(lhs);
  axiom.rhs = std::move(rhs);
  return axiom;
}

}  // namespace

// The module with a constant for each element, in which `_=_` decides what the user's equations leave open.
class Instance {
 public:
  enum class Decided { AtAllSorts, BetweenElements };
  Instance(Bench& bench, const Case& values, Decided decided)
      : module_(Module::open(bench.reading.module())), engine_(bench.engine) {
    std::vector<Axiom> equations;
    for (const Assumption& value : values) {
      if (value.left.is_application()) equations.push_back(equation(ground(value.left), ground(value.right)));
    }
    const SortOrder& sorts = bench.reading.terms().sorts();
    const Signature& signature = bench.reading.terms().signature();
    for (std::size_t index = 1; index < sorts.size(); ++index) {
      const auto kind = static_cast<SortId>(index);
      if (decided == Decided::AtAllSorts ? !sorts.is_error(kind)
                                         : sorts.is_error(kind) || !bench.reading.values().is_open(kind))
        continue;
      const Exprs sides{Expr::variable(Name("X"), sorts.sort(kind)), Expr::variable(Name("Y"), sorts.sort(kind))};
      equations.push_back(equation(Expr::application(signature.builtin_operator(Builtin::Equals), sides),
                                   Expr::application(signature.builtin_operator(Builtin::Identical), sides)));
      equations.back().otherwise = true;
    }
    module_->add_axioms(std::move(equations));
  }

  Expr ground(const Expr& expr) {
    for (const Expr& element : variables_of(expr)) {
      if (std::ranges::find(constants_, element, &Binding::variable) == constants_.end())
        constants_.push_back({element, module_->add_constant(element.name(), element.sort())});
    }
    return substitute(expr, constants_);
  }

  Expr reduce(const Expr& expr) {
    return engine_.reduce(*module_, ground(expr), {.rewrite_limit = kMostRewrites}).result;
  }
  bool reduces_to(const Expr& expr, Builtin truth) {
    return has_builtin_head(
        engine_.reduce(*module_, ground(expr), {.rewrite_limit = kMostRewrites, .symbol_limit = 1}).result, truth);
  }

  // The result, with variables for the elements again. Null if it is large.
  Expr short_result(const Expr& expr) {
    constexpr double kMostSymbols = 200;
    const Reduction reduction =
        engine_.reduce(*module_, ground(expr), {.rewrite_limit = kMostRewrites, .symbol_limit = kMostSymbols});
    if (reduction.omitted_size > 0) return {};
    return replace_subterms(reduction.result, [&](const Expr& part) {
      const auto constant = std::ranges::find(constants_, part, &Binding::value);
      return constant == constants_.end() ? Expr() : constant->variable;
    });
  }

  bool steps(const Snapshot& from, const Snapshot& to) {
    const Expr source = reduce(from.state);
    const Expr target = reduce(to.state);
    bool found = false;
    engine_.run(*module_, {.rewrite_limit = kMostRewrites}, [&](Machine& machine, Term* frame) {
      Successors successors(machine);
      const Successors::Steps steps(machine);
      successors.find(machine.force(machine.suspend(source), frame), frame);
      for (std::size_t i = 0; i < steps.size(); ++i) {
        found |= rule_name(*steps.transition(i)) == to.step &&
                 equivalent(machine.terms().signature(), to_expr(machine.terms(), steps.state(i)), target);
      }
    });
    return found;
  }

 private:
  static constexpr std::uint64_t kMostRewrites = 200'000'000;
  ModulePtr module_;
  Engine& engine_;
  Substitution constants_;
};

namespace {

bool check(Bench& bench, const System* system, const Counterexample& counterexample) {
  Instance instance(bench, counterexample.values, Instance::Decided::AtAllSorts);
  Substitution values;
  for (const Assumption& value : counterexample.values) {
    if (value.left.is_variable()) values.push_back({value.left, value.right});
  }
  const std::vector<Snapshot>& states = counterexample.states;
  if (system) {
    values.push_back({Expr::variable(Name("state"), system->state), states.back().state});
    const Signature& signature = bench.reading.terms().signature();
    const auto is_state = [&](const Snapshot& shot) {
      return signature.sorts().leq(signature.sort_of(shot.state), signature.sorts().id(system->state));
    };
    if (system->style == System::Style::Observational && !std::ranges::all_of(states, is_state)) return false;
    const Operator* initial = system->start.predicate;
    if (initial && !instance.reduces_to(Expr::application(initial, {states[0].state}), Builtin::True)) return false;
    for (std::size_t i = 1; i < states.size() && system->style == System::Style::Rules; ++i) {
      if (!instance.steps(states[i - 1], states[i])) return false;
    }
  }
  return instance.reduces_to(substitute(counterexample.violated, values), Builtin::False);
}

// Whether an equation that the term may lead to has `:=` in its result.
bool may_come_to_match(const Equations& equations, Id term) {
  return std::ranges::any_of(equations.reach(std::array{term}), [&](SymbolId symbol) {
    return std::ranges::any_of(equations.definitions(symbol), [](const Equation* equation) {
      return any_subterm(equation->axiom.rhs, [](const Expr& part) { return has_builtin_head(part, Builtin::Match); });
    });
  });
}

}  // namespace

bool replays(Bench& bench, const System* system, const Counterexample& counterexample) {
  bool confirmed = false;
  try {
    confirmed = check(bench, system, counterexample);
  } catch (const Stopped& stop) {
    if (stop.reason() != StopReason::Steps) throw;
  }
  bench.reading.activate();
  return confirmed;
}

Expr PlainRun::false_instance(const Expr& written, const Replacements& given, std::size_t most) {
  constexpr std::size_t kElements = 2;
  TermPool& terms = concrete_.terms();
  const Id formula = terms.replace(terms.intern(written, Shape::Variable), given);
  Exprs instances;
  for (Replacements& values :
       assignments(finder_, terms, terms.leaves(formula, Shape::Variable), kElements, std::min(most, allowance))) {
    allowance -= std::min<std::size_t>(allowance, 1);
    // What a model would have to choose, rewriting does not know. It does know what becomes of the variables of a `:=`.
    const Id value = concrete_.evaluate(terms.replace(formula, values));
    if (terms[value].shape != Shape::Truth && !terms[value].has_variables &&
        !may_come_to_match(concrete_.prover().reading().equations(), value))
      continue;
    values.insert(values.end(), given.begin(), given.end());
    Substitution substitution;
    for (const Replacement& value : values)
      substitution.push_back({terms.to_expr(value.from), terms.to_expr(value.to)});
    instances.push_back(substitute(written, substitution));
  }
  Bench& bench = concrete_.prover().bench();
  if (!plain_) plain_ = std::make_shared<Instance>(bench, Case(), Instance::Decided::BetweenElements);
  Exprs results;
  try {
    for (const Expr& instance : instances) {
      if (!results.emplace_back(plain_->short_result(instance))) continue;
      if (has_builtin_head(results.back(), Builtin::False)) break;
    }
  } catch (const Stopped& stop) {
    if (stop.reason() != StopReason::Steps) throw;
  }
  bench.reading.activate();
  // Rewriting leaves `1 = 0` as it is, which is false all the same.
  const auto first = std::ranges::find_if(results, [&](const Expr& result) {
    return result && concrete_.evaluate(terms.intern(result, Shape::Element)) == Id::False;
  });
  return first == results.end() ? Expr() : instances[static_cast<std::size_t>(first - results.begin())];
}

}  // namespace doppio::solve

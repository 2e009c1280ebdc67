#include "prove/temporal/refutation.h"

#include "prove/temporal/explicit_check.h"
#include "solve/bench.h"

namespace doppio::temporal {
namespace {

// A layer over the claim's module in which a counter-model is the only model.
class Instance {
 public:
  explicit Instance(const Claim& claim) : claim_(claim), module_(Module::open(claim.module)), logic_(*module_) {}

  // With a constant for each element.
  Expr named(const Expr& term) {
    for (const Expr& element : variables_of(term)) {
      if (std::ranges::count(elements_, element, &Binding::variable) == 0) add_element(element);
    }
    return substitute(term, elements_);
  }

  void equate(const Expr& left, const Expr& right) {
    Axiom equation;
    equation.lhs = left;
    equation.rhs = right;
    module_->add_axioms({equation});
  }

  [[nodiscard]] const ModulePtr& module() const { return module_; }

 private:
  void add_element(const Expr& element) {
    Operator op;
    Name name = element.name();
    while (!module_->signature().named(name).empty()) name = Name(name.str() + "'");
    op.set_form({name});
    op.result = element.sort();
    op.module = claim_.module->name;
    op.attributes.constr = true;
    const Expr constant = Expr::application(module_->add_operator(std::move(op)));
    const Operator* equals = module_->signature().builtin_operator(Builtin::Equals);
    for (const Binding& other : equals ? elements_ : Substitution()) {
      const SortOrder& sorts = module_->signature().sorts();
      if (sorts.same_kind(sorts.id(other.variable.sort()), sorts.id(element.sort())))
        equate(Expr::application(equals, {constant, other.value}), logic_.truth(false));
    }
    elements_.push_back({element, constant});
  }

  const Claim& claim_;
  ModulePtr module_;
  Logic logic_;
  Substitution elements_;
};

// Where the model says nothing, any value will do.
std::optional<Substitution> values_of_variables(SymbolicSystem& system, const Case& model) {
  Exprs variables = system.claim().parameters();
  if (!system.claim().start) variables.push_back(system.claim().state);
  solve::Bench& bench = system.adviser().bench();
  std::mt19937 random;
  Substitution values;
  for (const Expr& variable : variables) {
    if (const auto found = std::ranges::find(model, variable, &Assumption::left); found != model.end()) {
      values.push_back({variable, found->right});
      continue;
    }
    const solve::Id value = bench.samples.random_value(bench.reading.terms().sorts().id(variable.sort()), random, 1);
    if (value == solve::Id::None) return std::nullopt;
    values.push_back({variable, bench.reading.terms().to_expr(value)});
  }
  return values;
}

}  // namespace

std::optional<Refutation> refute_in(SymbolicSystem& system, const Case& model, std::size_t most_states) {
  const Claim& claim = system.claim();
  std::optional<Substitution> values = values_of_variables(system, model);
  if (!values) return std::nullopt;
  Instance instance(claim);
  Refutation refutation{instance.module(), {}, claim.formulas, {}};
  for (Binding& binding : *values) binding.value = instance.named(binding.value);
  const Expr start = substitute(claim.start ? claim.start : claim.state, *values);
  std::erase_if(*values, [&](const Binding& binding) { return binding.variable == claim.state; });
  for (const Binding& binding : *values) refutation.values.push_back({binding.variable, binding.value});
  for (const Assumption& entry : model) {
    if (!entry.left.is_application() || system.is_enabling(entry.left)) continue;
    refutation.values.push_back({instance.named(entry.left), instance.named(entry.right)});
    instance.equate(refutation.values.back().left, refutation.values.back().right);
  }
  Formulas& formulas = refutation.formulas;
  FormulaId formula = formulas.all(claim.formula);
  if (!claim.start) formula = formulas.implies(formulas.assertion(claim.initial_condition), formula);
  formulas.instantiate(*values);
  GraphArgument argument(instance.module(), system.engine());
  ExplicitCheck check =
      check_explicitly(argument, {claim.fairness, formulas, claim.state, start, formula}, most_states);
  if (check.verdict != Verdict::Refuted) return std::nullopt;
  refutation.result = std::move(check.result);
  return refutation;
}

std::optional<Refutation> refute_from_small_starts(SymbolicSystem& system) {
  constexpr std::size_t kMostStarts = 10;
  constexpr std::size_t kMostStates = 20'000;
  const Claim& claim = system.claim();
  const Logic& logic = system.logic();
  Situation situation = system.at_start();
  Exprs chosen = claim.parameters();
  chosen.push_back(situation.after);
  for (std::size_t attempt = 0; attempt < kMostStarts; ++attempt) {
    const Answer answer = system.ask(situation, logic.truth(false), {.cases = 2000, .induction = false});
    if (answer.status != Answer::Status::Refuted) break;
    if (std::optional<Refutation> found = refute_in(system, answer.counter_model, kMostStates)) return found;
    // The next start differs from this one even if its elements are renamed: it is not an instance of it.
    Exprs repeats;
    Exprs elements;
    for (const Expr& term : chosen) {
      const Expr value = in_model(system, answer.counter_model, term);
      collect_variables(value, elements);
      repeats.push_back(logic.same(term, value));
    }
    std::erase_if(elements, [&](const Expr& variable) { return contains(chosen, variable); });
    situation.exclusions.push_back({"", logic.negated(logic.all(repeats)), elements});
  }
  Exprs numbers = claim.parameters();
  const Signature& signature = claim.module->signature();
  const SortId positive = signature.sorts().with_role(SortRole::Positive);
  std::erase_if(numbers, [&](const Expr& parameter) {
    return !logic.is_number(parameter) || !signature.sorts().leq(positive, signature.sort_of(parameter));
  });
  for (const char* size : {"10", "1000"}) {
    Case model;
    for (const Expr& number : numbers) model.push_back({number, Expr::literal(LiteralKind::Integer, size)});
    if (std::optional<Refutation> found = model.empty() ? std::nullopt : refute_in(system, model, kMostStates))
      return found;
  }
  return std::nullopt;
}

}  // namespace doppio::temporal

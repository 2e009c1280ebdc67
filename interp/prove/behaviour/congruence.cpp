#include "prove/behaviour/congruence.h"

#include "prove/behaviour/observation.h"
#include "prove/behaviour/premises.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using Standing = CongruenceAttempt::Standing;

// Nobody asked for this proof, so equations that do not terminate must not hold up the module's definition.
constexpr std::uint64_t kRewriteLimit = 20'000;

class Attempt {
 public:
  Attempt(Engine& engine, const ModulePtr& module) : engine_(engine), module_(module) {}

  std::optional<CongruenceAttempt> run() {
    std::vector<const Sort*> observed;
    std::ranges::copy_if(module_->signature().sorts().declared(), std::back_inserter(observed),
                         [&](const Sort* sort) { return sort->hidden && !attributes_of(sort).empty(); });
    if (observed.empty()) return std::nullopt;
    result_.scratch = Module::open(module_);
    for (const Sort* sort : observed) {
      result_.definition.push_back(defining_equation(sort, observed));
      if (result_.standing != Standing::Failed) check_methods(sort);
    }
    if (result_.standing == Standing::Proved && !obligations_.empty() && !certify())
      result_.standing = Standing::Judged;
    return std::move(result_);
  }

 private:
  // The sides of a case are equal wherever the attributes of the two states agree.
  struct Obligation {
    Equality sides;
    std::vector<Axiom> agreement;
  };

  bool certify() try {
    if (!module_->signature().builtin_operator(Builtin::Implies)) return false;
    Premises premises(module_, engine_);
    const auto lifted = [&](const Expr& term) {
      return replace_subterms(term, [&](const Expr& part) {
        const bool is_state = part.is_application() && !module_->signature().has(part.op());
        return is_state ? Expr::variable(Name(part.op()->name.str() + "[]"), part.op()->result) : Expr();
      });
    };
    for (const auto& [sides, agreement] : obligations_) {
      std::vector<Hypothesis> hypotheses;
      for (const Axiom& same : agreement)
        hypotheses.push_back(premises.suppose({lifted(same.lhs), lifted(same.rhs)}, same.variables()));
      if (!premises.rely_on({lifted(sides.left), lifted(sides.right)}, hypotheses).proved()) return false;
    }
    const Answer answer = premises.conclude({});
    if (answer.proved()) result_.provisos = answer.theorem->provisos();
    return answer.proved();
  } catch (const logic::GiveUp&) {
    return false;
  }

  [[nodiscard]] std::vector<const Operator*> observations(const Sort* sort) const {
    const Signature& signature = module_->signature();
    return observations_of(signature, signature.sorts().id(sort));
  }

  [[nodiscard]] std::vector<const Operator*> attributes_of(const Sort* sort) const {
    std::vector<const Operator*> attributes = observations(sort);
    std::erase_if(attributes, [](const Operator* op) { return op->result->hidden; });
    return attributes;
  }

  [[nodiscard]] Expr builtin(Builtin which, Exprs args = {}) const {
    return Expr::application(module_->signature().builtin_operator(which), std::move(args));
  }

  Exprs constants_for(const Operator& op) {
    Exprs constants;
    for (const Sort* sort : op.arguments) constants.push_back(names_.constant(sort));
    return constants;
  }

  Axiom defining_equation(const Sort* sort, std::span<const Sort* const> observed) {
    const Expr one = Expr::variable(Name("hs1"), sort);
    const Expr other = Expr::variable(Name("hs2"), sort);
    Exprs tests;
    for (const Operator* attribute : attributes_of(sort)) {
      const Exprs args = constants_for(*attribute);
      tests.push_back(builtin(Builtin::Identical, {observe(*attribute, args, one), observe(*attribute, args, other)}));
    }
    // Two states of a subsort that has more attributes are compared by the equation of that subsort alone.
    const SortOrder& sorts = module_->signature().sorts();
    for (const Sort* lower : observed) {
      if (!sorts.leq(sorts.id(lower), sorts.id(sort)) || attributes_of(lower) == attributes_of(sort)) continue;
      const Expr name = Expr::sort_name(lower);
      tests.push_back(builtin(Builtin::Not, {builtin(Builtin::And, {builtin(Builtin::HasSort, {one, name}),
                                                                    builtin(Builtin::HasSort, {other, name})})}));
    }
    Axiom equation;
    equation.lhs = builtin(Builtin::Congruent, {one, other});
    equation.rhs = builtin(Builtin::True);
    equation.condition = fold_right(module_->signature().builtin_operator(Builtin::And), tests);
    return equation;
  }

  void check_methods(const Sort* sort) {
    const Expr one = result_.scratch->add_constant(Name("hs1"), sort);
    const Expr other = result_.scratch->add_constant(Name("hs2"), sort);
    std::vector<Axiom> assumptions;
    for (const Operator* attribute : attributes_of(sort)) {
      const Exprs args = names_.variables_for(*attribute);
      Axiom& assumption = assumptions.emplace_back();
      assumption.lhs = observe(*attribute, args, one);
      assumption.rhs = observe(*attribute, args, other);
    }
    result_.scratch->add_axioms(assumptions);
    for (const Operator* method : observations(sort)) {
      if (!method->result->hidden) continue;
      const Exprs args = constants_for(*method);
      const Expr after_one = observe(*method, args, one);
      const Expr after_other = observe(*method, args, other);
      const std::vector<const Operator*> attributes = attributes_of(method->result);
      // States of a sort with no attributes may still be told apart through its methods.
      if (attributes.empty()) compare(after_one, after_other, assumptions);
      for (const Operator* attribute : attributes) {
        const Exprs inputs = constants_for(*attribute);
        compare(observe(*attribute, inputs, after_one), observe(*attribute, inputs, after_other), assumptions);
      }
    }
  }

  void compare(const Expr& one, const Expr& other, const std::vector<Axiom>& agreement) {
    if (result_.standing == Standing::Failed) return;
    const Expr value = evaluate(one);
    const Expr other_value = evaluate(other);
    const bool agrees = value && other_value && equivalent(result_.scratch->signature(), value, other_value);
    obligations_.push_back({{one, other}, agreement});
    result_.cases.push_back({one, agrees});
    if (!agrees) result_.standing = Standing::Failed;
  }

  // Null if the limit is reached.
  Expr evaluate(const Expr& term) {
    try {
      const Reduction reduction = engine_.reduce(*result_.scratch, term, {.rewrite_limit = kRewriteLimit});
      const bool has_laws = any_subterm(reduction.result, [](const Expr& part) {
        return !part.args().empty() && part.op()->builtin() != Builtin::None;
      });
      if (has_laws || !reduction.doubts.empty()) result_.standing = Standing::Judged;
      return reduction.result;
    } catch (const Stopped& stopped) {
      if (stopped.reason() != StopReason::Steps) throw;
      return {};
    }
  }

  Engine& engine_;
  ModulePtr module_;
  FreshNames names_;
  std::vector<Obligation> obligations_;
  CongruenceAttempt result_;
};

}  // namespace

std::optional<CongruenceAttempt> attempt_congruence(Engine& engine, const ModulePtr& module) {
  if (std::ranges::none_of(module->own_operators(), [](const auto& op) { return is_observation(*op); }) ||
      !module->signature().builtin_operator(Builtin::And)) {
    return std::nullopt;
  }
  return Attempt(engine, module).run();
}

}  // namespace doppio

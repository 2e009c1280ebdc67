#include "prove/temporal/explicit_check.h"

#include <fmt/format.h>

#include <cassert>

#include "logic/equality.h"
#include "solve/counter_model.h"

namespace doppio::temporal {
namespace {

using logic::OpRole;

// The terms that a search may evaluate or match against, and what the reading says of their operators.
class Scope {
 public:
  Scope(const logic::Reading& reading, const GroundClaim& claim)
      : reading_(reading), vocabulary_(reading.vocabulary()), signature_(vocabulary_.signature()) {
    evaluated_ = claim.formulas.assertions();
    evaluated_.push_back(claim.start);
    for (const LabelledRule& rule : claim.fairness.rules()) {
      add(*rule.axiom, {rule.axiom->lhs});
      for (const LabelledRule::Share& share : rule.shares) {
        for (const Expr& process : share.process) add_unique(compared_, signature_.sort_of(process));
      }
    }
    for (const Exprs* part : {&evaluated_, &patterns_}) {
      for (const Expr& term : *part) roots.push_back(reading.terms().intern(term, logic::Shape::Variable));
    }
    // The engine also rewrites with the equations that are no definitions.
    std::vector<logic::Id> sources = roots;
    for (const logic::Equation* axiom : reading.equations().axioms()) {
      if (axiom->axiom.executable) sources.insert(sources.end(), {axiom->rhs, axiom->condition});
    }
    symbols_ = reading.equations().reach(sources);
    for (const SymbolId symbol : symbols_) {
      for (const logic::Equation* definition : reading.equations().definitions(symbol)) {
        if (definition->standing == logic::Standing::Definition)
          add(*definition->written, definition->written->lhs.args());
      }
    }
    for (const Expr& term : evaluated_) any_subterm(term, [&](const Expr& part) { return note_comparison(part); });
  }

  // An unknown that is looked at without being evaluated; null if there is none.
  [[nodiscard]] Expr unevaluated_unknown() const {
    Expr found;
    const auto search = [&](const Exprs& terms, bool are_patterns) {
      return std::ranges::any_of(terms, [&](const Expr& term) {
        return any_subterm(term, [&](const Expr& part) {
          found = part;
          return part.is_application() ? are_patterns && is_unknown(signature_.symbol_of(part)) : part.is_backquoted();
        });
      });
    };
    return search(evaluated_, false) || search(patterns_, true) ? found : Expr();
  }

  // The declarations of which a model chooses the calls that no equation reduces.
  [[nodiscard]] std::vector<const Operator*> loose_operators() const {
    std::vector<const Operator*> found;
    for (const SymbolId symbol : symbols_) {
      if (!vocabulary_.is_loose(symbol) || is_name(symbol) || signature_.symbol(symbol).polymorphic) continue;
      for (const Rank& rank : signature_.symbol(symbol).ranks) found.push_back(rank.op);
    }
    return found;
  }

  [[nodiscard]] std::vector<const Operator*> data_operators() const {
    std::vector<const Operator*> found;
    for (const SymbolId symbol : vocabulary_.symbols()) {
      const Symbol& head = signature_.symbol(symbol);
      if (vocabulary_.is_constructor(symbol) || is_name(symbol) || head.attributes.constr) found.push_back(head.op);
    }
    return found;
  }

  // The sorts with terms that the engine tells apart, and that a model may make equal.
  [[nodiscard]] std::vector<const Sort*> sorts_taken_as_free() const {
    std::vector<SortId> told_apart = compared_;
    for (std::size_t next = 0; next < told_apart.size(); ++next) {
      for (const Rank* rank : reading_.values().constructors(told_apart[next])) {
        for (const SortId argument : rank->arguments) add_unique(told_apart, argument);
      }
    }
    // A name may also be what a pattern asks for.
    std::vector<SortId> matched = told_apart;
    std::vector<SortId> admitted;  // The sorts of the variables of the patterns.
    for (const Expr& pattern : patterns_) {
      any_subterm(pattern, [&](const Expr& part) {
        add_unique(part.is_application() ? matched : admitted, signature_.sort_of(part));
        return false;
      });
    }
    std::vector<const Sort*> found;
    for (const SymbolId symbol : symbols_) {
      const SortId sort = signature_.symbol(symbol).top().result;
      const bool may_coincide = is_name(symbol) || (vocabulary_.is_constructor(symbol) && !vocabulary_.is_tight(sort) &&
                                                    !vocabulary_.is_builtin(sort));
      const auto includes_it = [&](SortId other) {
        return other == SortId::Universal || logic::overlap(signature_.sorts(), other, sort);
      };
      const auto is_narrower = [&](SortId other) {
        return includes_it(other) && other != SortId::Universal && !signature_.sorts().leq(sort, other);
      };
      const bool is_constant = signature_.symbol(symbol).arity() == 0;
      if ((is_name(symbol) && std::ranges::any_of(admitted, is_narrower)) ||
          (may_coincide && has_rival(symbol) && std::ranges::any_of(is_constant ? matched : told_apart, includes_it)))
        add_unique(found, signature_.sorts().sort(sort));
    }
    return found;
  }

  // That each name of the sort differs from the other constants.
  [[nodiscard]] Exprs differences(const Sort* sort) const {
    const Logic logic(*reading_.module());
    Exprs constants;
    Exprs formulas;
    for (const SymbolId symbol : symbols_) {
      const Symbol& head = signature_.symbol(symbol);
      if (head.arity() > 0 || !(is_name(symbol) || vocabulary_.is_constructor(symbol)) ||
          !signature_.sorts().same_kind(head.top().result, signature_.sorts().id(sort)))
        continue;
      const Expr constant = Expr::application(head.op);
      for (const Expr& other : constants) {
        if (is_name(symbol) || is_name(signature_.symbol_of(other)))
          formulas.push_back(logic.negated(logic.same(constant, other)));
      }
      constants.push_back(constant);
    }
    return formulas;
  }

  // A hypothesis that speaks of the elements of the sort, perhaps through definitions; null if there is none.
  [[nodiscard]] const Axiom* hypothesis_about(const Sort* sort) const {
    const auto is_of_kind = [&](SortId other) {
      return signature_.sorts().same_kind(other, signature_.sorts().id(sort));
    };
    const auto gives_one = [&](SymbolId symbol) { return is_of_kind(signature_.symbol(symbol).top().result); };
    const auto is_one = [&](logic::Id variable) { return is_of_kind(reading_.terms()[variable].sort); };
    const logic::Equations& equations = reading_.equations();
    for (const logic::Equation* axiom : equations.axioms()) {
      if (axiom->standing == logic::Standing::Hypothesis &&
          (std::ranges::any_of(axiom->variables, is_one) ||
           std::ranges::any_of(equations.reach(std::array{equations.formula(*axiom)}), gives_one)))
        return axiom->written;
    }
    return nullptr;
  }

  // Whether the module has an axiom that running it does not enforce: a hypothesis, an equation that is not executable,
  // or one that an earlier one always pre-empts.
  [[nodiscard]] bool has_unenforced_axiom() const {
    const auto is_unenforced = [](const logic::Equation* axiom) {
      return axiom->standing == logic::Standing::Hypothesis || !axiom->axiom.executable;
    };
    return std::ranges::any_of(reading_.equations().axioms(), is_unenforced) ||
           std::ranges::any_of(symbols_, [&](SymbolId symbol) {
             return std::ranges::any_of(reading_.overlaps().of(symbol), &logic::Overlap::is_shadowed);
           });
  }

  std::vector<logic::Id> roots;  // The start, the assertions and the rules.

 private:
  // A constant of an `open` block stands for any value, and so is none.
  [[nodiscard]] bool is_name(SymbolId symbol) const {
    const Symbol& head = signature_.symbol(symbol);
    return vocabulary_.role(symbol) == OpRole::Unknown && head.arity() == 0 && !head.op->scratch &&
           reading_.values().is_open(head.top().result);
  }
  [[nodiscard]] bool is_unknown(SymbolId symbol) const {
    return vocabulary_.role(symbol) == OpRole::Unknown && !is_name(symbol);
  }

  // Whether there is another term for one with this head to be equal to.
  [[nodiscard]] bool has_rival(SymbolId symbol) const {
    const Symbol& head = signature_.symbol(symbol);
    const SortOrder& sorts = signature_.sorts();
    const auto is_lower = [&](const Sort* sort) {
      return sorts.id(sort) != head.top().result && sorts.leq(sorts.id(sort), head.top().result);
    };
    if (is_name(symbol) && std::ranges::any_of(sorts.declared(), is_lower)) return true;
    return head.arity() > 0 || std::ranges::any_of(symbols_, [&](SymbolId other) {
             return other != symbol && (is_name(other) || vocabulary_.is_constructor(other)) &&
                    signature_.sorts().same_kind(signature_.symbol(other).top().result, head.top().result);
           });
  }

  void add(const Axiom& axiom, const Exprs& patterns) {
    patterns_.insert(patterns_.end(), patterns.begin(), patterns.end());
    evaluated_.push_back(axiom.rhs);
    if (axiom.condition) evaluated_.push_back(axiom.condition);
    // A variable that occurs twice in a left side compares.
    Exprs seen;
    any_subterm(axiom.lhs, [&](const Expr& part) {
      if (contains(seen, part)) add_unique(compared_, signature_.sort_of(part));
      if (part.is_variable()) seen.push_back(part);
      return false;
    });
  }

  bool note_comparison(const Expr& term) {
    if (!term.is_application()) return false;
    switch (term.op()->builtin()) {
      case Builtin::Match: patterns_.push_back(term.arg(0)); [[fallthrough]];
      case Builtin::Equals:
      case Builtin::Identical:
      case Builtin::NotIdentical:
      case Builtin::BehaviourallyEqual:
      case Builtin::Congruent:
      case Builtin::HasSort:
      case Builtin::Search: add_unique(compared_, signature_.sort_of(term.arg(0))); break;
      default: break;
    }
    return false;
  }

  const logic::Reading& reading_;
  const logic::Vocabulary& vocabulary_;
  const Signature& signature_;
  std::vector<SymbolId> symbols_;
  Exprs evaluated_;
  Exprs patterns_;
  std::vector<SortId> compared_;
};

// A layer over a module in which the engine reports each call of a loose operator that it cannot reduce. The operator
// gets a last equation, which never applies: its condition compares a stuck probe with `true`, which raises a doubt.
class Probes {
 public:
  Probes(const ModulePtr& module, const std::vector<const Operator*>& loose)
      : module_(loose.empty() ? module : Module::open(module)) {
    const Logic logic(*module_);
    std::vector<Axiom> equations;
    for (const Operator* op : loose) {
      Operator probe;
      // With a space, which no name in a file has.
      probe.set_form({Name(fmt::format("probe {}", equations.size()))});
      probe.arguments = op->arguments;
      probe.result = logic.truth(true).op()->result;
      probe.module = module_->name;
      const Operator* declared = module_->add_operator(std::move(probe));
      probed_.emplace(declared, op);
      Exprs args;
      for (const Sort* sort : op->arguments)
        args.push_back(Expr::variable(Name(fmt::format("X {}", args.size())), sort));
      Axiom& equation = equations.emplace_back();
      equation.lhs = equation.rhs = Expr::application(op, args);
      equation.condition = logic.same(Expr::application(declared, args), logic.truth(true));
      equation.otherwise = true;
    }
    if (!equations.empty()) module_->add_axioms(std::move(equations));
  }

  [[nodiscard]] const Module& module() const { return *module_; }

  // The call that the doubt reports; null if it is about something else.
  [[nodiscard]] Expr call_behind(const Doubt& doubt) const {
    for (const Expr& side : {doubt.term, doubt.other}) {
      const auto found = side && side.is_application() ? probed_.find(side.op()) : probed_.end();
      if (found != probed_.end()) return Expr::application(found->second, side.args());
    }
    return {};
  }

 private:
  ModulePtr module_;
  HashMap<const Operator*, const Operator*> probed_;
};

CheckResult search(solve::Bench& bench, const Scope& scope, const GroundClaim& claim, std::size_t most_states) {
  CheckResult result;
  Expr unknown = scope.unevaluated_unknown();
  if (!unknown) {
    std::vector<const Operator*> data = scope.data_operators();
    const Probes probes(bench.reading.module(), scope.loose_operators());
    result = model_check(bench.engine,
                         {probes.module(), claim.fairness, claim.formulas, claim.state, std::move(data), most_states},
                         claim.start, claim.formula);
    if (result.obstacle) unknown = probes.call_behind(result.obstacle->doubt);
  }
  if (unknown) result.obstacle.emplace(Obstacle::Kind::Unknown).stuck = unknown;
  return result;
}

// An axiom that may rule out the model that the engine runs in, where different normal forms are different values.
std::optional<reason::MayBreak> axiom_against_engine(Solver& solver, const Scope& scope,
                                                     const std::vector<const Sort*>& taken_as_free) {
  if (!scope.has_unenforced_axiom()) return std::nullopt;
  Exprs differences;
  const Axiom* hypothesis = nullptr;
  for (const Sort* sort : taken_as_free) {
    const Axiom* about = scope.hypothesis_about(sort);
    if (!about) continue;
    hypothesis = about;
    std::ranges::copy(scope.differences(sort), std::back_inserter(differences));
  }
  if (!differences.empty()) {
    const Question has_no_model{Logic(*solver.reading().module()).truth(false), differences};
    if (solver.ask(has_no_model, {.induction = false}).status != Answer::Status::Refuted)
      return reason::MayBreak{*hypothesis, nullptr};
  }
  return solve::doubtful_axiom(solver.prover(), scope.roots, {});
}

}  // namespace

ExplicitCheck check_explicitly(GraphArgument& argument, const GroundClaim& claim, std::size_t most_states) {
  assert(!claim.formulas[claim.formula].is_temporal);
  const Scope scope(argument.reading(), claim);
  std::vector<const Sort*> taken_as_free = scope.sorts_taken_as_free();
  ExplicitCheck check{.result = search(argument.adviser().bench(), scope, claim, most_states)};
  assert(check.result.holds.has_value() != check.result.obstacle.has_value());
  if (check.result.obstacle) return check;
  if (!*check.result.holds || !taken_as_free.empty()) {
    argument.reading().activate();  // The search ran in a layer above the module.
    if (std::optional<reason::MayBreak> broken = axiom_against_engine(argument.adviser(), scope, taken_as_free)) {
      check.reasons.emplace_back(std::move(*broken));
      return check;
    }
  }
  if (!*check.result.holds) {
    check.verdict = Verdict::Refuted;
    return check;
  }
  // There are no roots: the engine has evaluated all that the runs do.
  Conclusion conclusion = argument.conclude(kernel::Temporal{}, {});
  if (!conclusion.theorem) {
    check.reasons = std::move(conclusion.reasons);
    return check;
  }
  check.theorem = std::move(conclusion.theorem);
  check.taken_as_free = std::move(taken_as_free);
  check.verdict = verdict_of(*check.theorem, !check.taken_as_free.empty());
  return check;
}

}  // namespace doppio::temporal

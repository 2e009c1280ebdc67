#include "rewrite/strictness.h"

namespace doppio {
namespace {

using Mask = std::uint64_t;

// The masks are over the arguments of the rule's left side.
class Analysis {
 public:
  Analysis(Program& program, bool speculative)
      : program_(program), signature_(program.signature()), speculative_(speculative) {}

  Strictness run() {
    const std::size_t count = signature_.symbol_count();
    result_.strict.resize(count);
    result_.observed.resize(count);
    for (std::size_t index = 0; index < count; ++index) start(static_cast<SymbolId>(index));
    propagate([&](const Axiom& rule, std::size_t head) {
      // A condition sees an argument as it is before its transitions.
      const Mask by_condition = program_.options().steps_in_arguments ? positions_in(rule, rule.condition)
                                                                      : observed_in(rule, rule.condition);
      const Mask more =
          (observed_in(rule, rule.rhs) | by_condition) & program_.convention(static_cast<SymbolId>(head)).lazy;
      return (std::exchange(result_.observed[head], result_.observed[head] | more) & more) != more;
    });
    for (std::size_t index = 0; index < count; ++index) {
      result_.strict[index] &= ~result_.observed[index];
      result_.any_observed |= result_.observed[index] != 0;
    }
    propagate([&](const Axiom& rule, std::size_t head) {
      const Mask kept = result_.strict[head] & (forced_by(rule, rule.rhs) | forced_by_condition(rule, rule.condition));
      return std::exchange(result_.strict[head], kept) != kept;
    });
    return std::move(result_);
  }

 private:
  struct LazyRule {
    const Axiom* axiom;
    std::size_t head;
  };

  void start(SymbolId id) {
    const Convention& convention = program_.convention(id);
    const Builtin builtin = signature_.symbol(id).builtin();
    if (convention.lazy == 0 || (builtin != Builtin::None && !is_connective(builtin) && builtin != Builtin::Similar))
      return;
    Mask& observed = result_.observed[index_of(id)] = convention.kept;
    if (signature_.symbol(id).attributes.strategy &&
        !stages_of(*signature_.symbol(id).attributes.strategy).back().then_top)
      observed = convention.lazy;
    if (signature_.symbol(id).is_assoc()) observed = convention.lazy;
    result_.strict[index_of(id)] = convention.lazy;
    for (const Axiom* rule : program_.rules_among(program_.theory().axioms(id))) {
      observed |= inspected_by(*rule, signature_.symbol(id)) & convention.lazy;
      for (const Expr* part : {&rule->rhs, &rule->condition}) {
        any_subterm(*part, [&](const Expr& call) {
          if (!call.args().empty()) callers_[signature_.symbol_of(call)].push_back(rules_.size());
          return false;
        });
      }
      rules_.push_back({rule, index_of(id)});
    }
  }

  // Repeats `update` on each rule whose callees have changed; it says whether the rule's own head has.
  void propagate(FunctionRef<bool(const Axiom&, std::size_t)> update) {
    std::vector<std::size_t> pending(rules_.size());
    for (std::size_t i = 0; i < pending.size(); ++i) pending[i] = i;
    while (!pending.empty()) {
      const LazyRule rule = rules_[pending.back()];
      pending.pop_back();
      if (!update(*rule.axiom, rule.head)) continue;
      const std::vector<std::size_t>& callers = callers_[static_cast<SymbolId>(rule.head)];
      pending.insert(pending.end(), callers.begin(), callers.end());
    }
  }

  [[nodiscard]] Mask inspected_by(const Axiom& rule, const Symbol& symbol) const {
    Mask inspected = 0;
    const Exprs& args = rule.lhs.args();
    for (std::size_t i = 0; i < std::min<std::size_t>(args.size(), 64); ++i) {
      const bool takes_anything =
          args[i].is_variable() && signature_.sorts().leq(symbol.top().arguments[i], signature_.sort_of(args[i]));
      if (!takes_anything) inspected |= Mask{1} << i;
    }
    return inspected;
  }

  static Mask positions_in(const Axiom& rule, const Expr& expr) {
    Mask mask = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(rule.lhs.args().size(), 64); ++i) {
      if (rule.lhs.arg(i).is_variable() && occurs_in(rule.lhs.arg(i), expr)) mask |= Mask{1} << i;
    }
    return mask;
  }

  Mask observed_in(const Axiom& rule, const Expr& expr) {
    if (!expr || expr.is_ground() || !expr.is_application()) return 0;
    budget::poll();
    const Mask observed = result_.observed[index_of(signature_.symbol_of(expr))];
    Mask mask = 0;
    for (std::size_t i = 0; i < expr.args().size(); ++i) {
      mask |= Convention::has(observed, i) ? positions_in(rule, expr.arg(i)) : observed_in(rule, expr.arg(i));
    }
    return mask;
  }

  bool is_always_decided(const Expr& condition) {
    if (!condition.is_application() || !program_.convention(signature_.symbol_of(condition)).inlined) return false;
    const Builtin builtin = signature_.symbol(signature_.symbol_of(condition)).builtin();
    if (builtin == Builtin::Identical || builtin == Builtin::NotIdentical) return true;
    budget::poll();
    return !is_arithmetic(builtin) &&
           std::ranges::all_of(condition.args(), [&](const Expr& part) { return is_always_decided(part); });
  }

  Mask forced_by(const Axiom& rule, const Expr& expr) {
    if (expr.is_ground()) return 0;
    if (expr.is_variable()) return positions_in(rule, expr);
    budget::poll();
    if (has_builtin_head(expr, Builtin::If)) {
      const bool takes_a_branch = speculative_ || is_always_decided(expr.arg(0));
      return forced_by(rule, expr.arg(0)) |
             (takes_a_branch ? forced_by(rule, expr.arg(1)) & forced_by(rule, expr.arg(2)) : 0);
    }
    const SymbolId callee = signature_.symbol_of(expr);
    const Mask lazy = program_.convention(callee).lazy & ~result_.strict[index_of(callee)];
    Mask mask = 0;
    for (std::size_t i = 0; i < expr.args().size(); ++i)
      mask |= Convention::has(lazy, i) ? 0 : forced_by(rule, expr.arg(i));
    return mask;
  }

  // If the rule fires, all of a conjunction has been evaluated. If it does not, another rule or the end decides.
  Mask forced_by_condition(const Axiom& rule, const Expr& condition) {
    if (!condition) return 0;
    const bool is_sequential =
        has_builtin_head(condition, Builtin::AndAlso) || has_builtin_head(condition, Builtin::Conjunction);
    if (!is_sequential || !program_.convention(signature_.symbol_of(condition)).inlined)
      return forced_by(rule, condition);
    return forced_by_condition(rule, condition.arg(0)) | forced_by_condition(rule, condition.arg(1));
  }

  Program& program_;
  const Signature& signature_;
  bool speculative_;
  Strictness result_;
  std::vector<LazyRule> rules_;
  HashMap<SymbolId, std::vector<std::size_t>> callers_;
};

// The rules that the reduction of a term can come to.
std::vector<const Axiom*> reachable_rules(Program& program, const Expr& term) {
  const Signature& signature = program.signature();
  std::vector<const Axiom*> rules;
  HashSet<SymbolId> seen;
  const auto add_rules = [&](const Expr& part) {
    for (std::optional symbol = signature.symbol_of(part); symbol && seen.insert(*symbol).second;
         symbol = signature.symbol(*symbol).lower)
      std::ranges::copy(program.rules_among(program.theory().axioms(*symbol)), std::back_inserter(rules));
    return false;
  };
  // The Boolean kernel brings in these two by itself.
  for (const Builtin connective : {Builtin::And, Builtin::Xor}) {
    if (const Operator* op = signature.builtin_operator(connective)) add_rules(Expr::application(op));
  }
  any_subterm(term, add_rules);
  for (std::size_t next = 0; next < rules.size(); ++next) {
    any_subterm(rules[next]->rhs, add_rules);
    any_subterm(rules[next]->condition, add_rules);
  }
  return rules;
}

// Whether the term or a rule passes something lazily whose evaluation may take a transition.
bool suspends_steps(Program& program, const Expr& term, std::span<const Axiom* const> rules) {
  const Signature& signature = program.signature();
  HashSet<SymbolId> stepping;
  const auto may_step = [&](const Expr& expr) {
    return any_subterm(expr, [&](const Expr& part) {
      const SymbolId symbol = signature.symbol_of(part);
      return stepping.contains(symbol) || signature.symbol(symbol).lower;
    });
  };
  for (bool changed = true; std::exchange(changed, false);) {
    // Callees were found after their callers, so this order needs few rounds.
    for (auto rule = rules.rbegin(); rule != rules.rend(); ++rule) {
      if ((*rule)->is_transition() || may_step((*rule)->rhs))
        changed |= stepping.insert(signature.symbol_of((*rule)->lhs)).second;
    }
  }
  const auto suspends = [&](const Expr& call) {
    if (!call.is_application() || has_builtin_head(call, Builtin::If)) return false;
    const Mask lazy = program.convention(signature.symbol_of(call)).lazy;
    for (std::size_t i = 0; i < call.args().size(); ++i) {
      if (Convention::has(lazy, i) && may_step(call.arg(i))) return true;
    }
    return false;
  };
  return !program.unfinished_symbols().empty() || any_subterm(term, suspends) ||
         std::ranges::any_of(rules, [&](const Axiom* rule) {
           return any_subterm(rule->rhs, suspends) || any_subterm(rule->condition, suspends);
         });
}

}  // namespace

Strictness analyse_strictness(Program& program, bool speculative) { return Analysis(program, speculative).run(); }

ProgramOptions optimistic_options(Program& faithful, const Expr& term) {
  const std::vector<const Axiom*> rules = reachable_rules(faithful, term);
  const auto searches = [](const Expr& expr) {
    return any_subterm(expr, [](const Expr& part) { return has_builtin_head(part, Builtin::Search); });
  };
  const bool is_plain = term && !searches(term) && std::ranges::none_of(rules, [&](const Axiom* rule) {
                          return searches(rule->rhs) || searches(rule->condition);
                        });
  ProgramOptions options = faithful.options();
  options.optimistic = true;
  // Only a plain reduction can be tried on a second machine.
  options.speculative = is_plain;
  options.steps_in_arguments = options.transitions && (!is_plain || suspends_steps(faithful, term, rules));
  options.drops_terms = !options.steps_in_arguments;  // What a condition has evaluated may be evaluated again.
  return options;
}

}  // namespace doppio

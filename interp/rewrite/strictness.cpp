#include "rewrite/strictness.h"

#include "rewrite/program.h"

namespace doppio {
namespace {

using Mask = std::uint64_t;

// The masks are over the arguments of the rule's left side.
class Analysis {
 public:
  explicit Analysis(Program& program) : program_(program), signature_(program.signature()) {}

  Strictness run() {
    const std::size_t count = signature_.symbol_count();
    result_.strict.resize(count);
    result_.observed.resize(count);
    for (std::size_t index = 0; index < count; ++index) start(static_cast<SymbolId>(index));
    propagate([&](const Axiom& rule, std::size_t head) {
      const Mask more = (observed_in(rule, rule.rhs) | observed_in(rule, rule.condition)) &
                        program_.convention(static_cast<SymbolId>(head)).lazy;
      return (std::exchange(result_.observed[head], result_.observed[head] | more) & more) != more;
    });
    for (std::size_t index = 0; index < count; ++index) result_.strict[index] &= ~result_.observed[index];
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
    if (convention.lazy == 0 || (builtin != Builtin::None && !is_connective(builtin))) return;
    Mask& observed = result_.observed[index_of(id)] = convention.kept;
    if (signature_.symbol(id).attributes.strategy &&
        !stages_of(*signature_.symbol(id).attributes.strategy).back().then_top)
      observed = convention.lazy;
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
    result_.any_observed |= observed != 0;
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
          args[i].is_variable() && signature_.sorts().leq(symbol.top().arguments[i], signature_.sort_of(args[i])) &&
          std::ranges::count_if(args, [&](const Expr& arg) { return occurs_in(args[i], arg); }) == 1;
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

  Mask forced_by(const Axiom& rule, const Expr& expr) {
    if (expr.is_ground()) return 0;
    if (expr.is_variable()) return positions_in(rule, expr);
    budget::poll();
    if (has_builtin_head(expr, Builtin::If)) {
      return forced_by(rule, expr.arg(0)) | (forced_by(rule, expr.arg(1)) & forced_by(rule, expr.arg(2)));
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
  Strictness result_;
  std::vector<LazyRule> rules_;
  HashMap<SymbolId, std::vector<std::size_t>> callers_;
};

}  // namespace

Strictness analyse_strictness(Program& program) { return Analysis(program).run(); }

}  // namespace doppio

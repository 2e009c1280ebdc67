#include "rewrite/symbol_compiler.h"

#include "rewrite/builtins.h"
#include "rewrite/collection_rules.h"
#include "rewrite/decision_tree.h"
#include "rewrite/expression_compiler.h"
#include "rewrite/helpers.h"

namespace doppio {
namespace {

std::vector<Rule> prepare_rules(CodeBuilder& code, SymbolId symbol, std::span<const Axiom* const> axioms) {
  std::vector<Rule> rules;
  rules.reserve(axioms.size());
  for (const Axiom* axiom : axioms) {
    if (std::optional<Rule> rule = prepare_rule(code, symbol, *axiom)) rules.push_back(std::move(*rule));
  }
  return rules;
}

class SymbolCompiler {
 public:
  SymbolCompiler(Program& program, SymbolId id)
      : id_(id),
        symbol_(program.signature().symbol(id)),
        code_(program, symbol_.arity()),
        convention_(code_.convention(id)),
        expressions_(code_, no_bindings_, Expr()) {
    const bool well_sorted = code_.optimistic() && symbol_.builtin() == Builtin::None;
    for (std::size_t i = 0; i < symbol_.arity(); ++i) {
      operands_.push_back(Operand::slot(static_cast<int>(i)));
      arguments_.push_back(
          {operands_.back(), code_.argument_sort(id, i, well_sorted), Convention::has(convention_.lazy, i)});
    }
  }

  std::unique_ptr<Code> layer(std::span<const Axiom* const> axioms) {
    const std::vector<Rule> rules = prepare_rules(code_, id_, code_.program().rules_among(axioms));
    force_demanded(rules);
    if (compile_decision_tree(code_, convention_.inert ? std::span<const Rule>() : rules, as_span(arguments_),
                              Role::Main)) {
      code_.tail_call(id_, Role::Base, as_span(operands_));
    }
    return code_.finish();
  }

  std::unique_ptr<Code> whole(std::span<const Axiom* const> axioms) {
    std::vector<Rule> rules;
    if (convention_.has_rules) rules = prepare_rules(code_, id_, code_.program().rules_among(axioms));
    hand_down();
    force_demanded(rules);
    if (symbol_.identity() && !symbol_.is_assoc()) return_if_any({.symbol = id_, .helper = helpers::drop_identity});
    const auto late = std::stable_partition(rules.begin(), rules.end(), [&](const Rule& rule) {
      return symbol_.builtin() != Builtin::None && precedes_builtin(code_.signature(), id_, *rule.axiom) &&
             rule.lhs.args.size() == symbol_.arity();
    });
    if (!compile_decision_tree(code_, {rules.begin(), late}, as_span(arguments_), Role::Main)) return finish();
    if (convention_.lazy == 0 || !is_connective(symbol_.builtin())) try_builtin();
    if (symbol_.is_assoc()) {
      join({late, rules.end()});
    } else if (compile_decision_tree(code_, {late, rules.end()}, as_span(arguments_), Role::Main)) {
      stuck();
    }
    return finish();
  }

 private:
  std::unique_ptr<Code> finish() {
    std::unique_ptr<Code> code = code_.finish();
    if (code_.optimistic()) code->loops_as = &code_.program().procedure(id_);
    return code;
  }

  void return_if_any(Instruction helper) {
    const Label none = code_.label();
    const int first_free = code_.free_slot();
    code_.return_value(code_.helper(helper, none));
    code_.place(none);
    code_.release(first_free);
  }

  void try_builtin() {
    if (const Helper helper = builtin_helper(symbol_.builtin())) {
      return_if_any({.symbol = id_, .b = Operand::number(index_of(symbol_.builtin())), .helper = helper});
    }
  }

  void force(std::uint64_t positions) {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (!Convention::has(positions, i)) continue;
      const int first_free = code_.free_slot();
      expressions_.in_argument(id_, i, [&] { code_.force(static_cast<int>(i), operands_[i]); });
      code_.release(first_free);
    }
  }

  // Arguments that fit a lower declaration are treated as that says: by another symbol, or with no laziness.
  void hand_down() {
    const Label stays = code_.label();
    if (symbol_.lower) {
      code_.effect({.symbol = *symbol_.lower, .helper = helpers::fits}, stays);
      code_.tail_call(*symbol_.lower, Role::Main, as_span(operands_));
    } else if (symbol_.ranks.size() > 1 && convention_.lazy != 0 && !symbol_.attributes.strategy) {
      code_.effect({.symbol = id_, .helper = helpers::fits_lower_rank}, stays);
      force(convention_.lazy);
    }
    code_.place(stays);
  }

  void force_demanded(std::span<const Rule> rules) {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (!Convention::has(convention_.on_demand, i)) continue;
      if (std::ranges::all_of(rules,
                              [&](const Rule& rule) { return !symbol_.is_assoc() && rule.lhs.args[i].is_variable(); }))
        continue;
      force(std::uint64_t{1} << i);
      arguments_[i].lazy = false;
    }
  }

  // Its collections may hold suspensions, so the rules are tried on the whole, and with no plan.
  void join_lazily(std::span<Rule> rules) {
    const Label collapses = code_.label();
    const Instruction join{.symbol = id_, .helper = helpers::join_unevaluated};
    code_.out_of_line(collapses, [&] {
      const Operand kept = code_.helper({.symbol = id_, .helper = helpers::drop_identity});
      code_.force(kept.index(), kept);
      code_.return_value(kept);
    });
    const Value whole{code_.helper(join, collapses), arguments_[0].sort, true};
    for (Rule& rule : rules) compile_whole_rule(code_, std::move(rule), whole, Role::Main);
    continue_strategy();
    code_.return_value(code_.helper(join, collapses));
  }

  void join(std::span<Rule> rules) {
    if (convention_.lazy != 0) return join_lazily(rules);
    const Operand swapped = code_.copy(Operand::number(0));
    return_if_any({.symbol = id_,
                   .a = Operand::number(static_cast<std::size_t>(!rules.empty())),
                   .b = swapped,
                   .helper = helpers::prepare_join});
    for (Rule& rule : rules) compile_join_rule(code_, std::move(rule), swapped);
    code_.return_value(join_arguments(code_, id_, swapped));
  }

  // No rule applied. The strategy goes on with the lazy arguments, and tries the top again if any was suspended.
  void continue_strategy() {
    const std::vector<Stage> stages = symbol_.attributes.strategy ? stages_of(*symbol_.attributes.strategy)
                                                                  : std::vector<Stage>{{convention_.lazy, true}};
    for (const Stage& stage : stages) {
      const std::uint64_t pending = stage.arguments & convention_.lazy;
      if (pending == 0) continue;
      if (!stage.then_top) {
        force(pending);
        continue;
      }
      const Label changed = code_.label();
      for (std::size_t i = 0; i < arguments_.size(); ++i) {
        if (Convention::has(pending, i)) code_.branch(Opcode::JumpIfSuspended, operands_[i], {}, changed);
      }
      code_.out_of_line(changed, [&] {
        force(pending);
        if (is_connective(symbol_.builtin())) try_builtin();
        code_.tail_call(id_, Role::Main, as_span(operands_));
      });
    }
  }

  void stuck() {
    continue_strategy();
    if (convention_.lazy != 0 && is_connective(symbol_.builtin())) try_builtin();
    if (symbol_.builtin() == Builtin::If) code_.effect({.helper = helpers::assumption_failed});
    for (const SortId sort : symbol_.redeclared) {
      const Label other = code_.label();
      for (const Value& branch : as_span(arguments_).subspan(1)) code_.jump_unless_sort(branch, sort, other);
      force(convention_.lazy);
      code_.place(other);
    }
    code_.return_value(expressions_.construct(id_, as_span(arguments_)).at);
  }

  SymbolId id_;
  const Symbol& symbol_;
  CodeBuilder code_;
  Convention convention_;
  Bindings no_bindings_;
  ExpressionCompiler expressions_;
  SmallVector<Operand> operands_;
  SmallVector<Value> arguments_;
};

std::unique_ptr<Code> compile_on_whole(Program& program, SymbolId symbol, Role role,
                                       std::span<const Axiom* const> axioms) {
  CodeBuilder code(program, 1);
  std::vector<const Axiom*> chosen;
  if (role == Role::OnWhole) {
    chosen = program.rules_among(axioms);
  } else {
    // Collapsed instances are not needed: the search tries a symbol with an identity on any term of its kind.
    std::ranges::copy_if(axioms, std::back_inserter(chosen), [](const Axiom* axiom) {
      return axiom->is_transition() && axiom->executable && !axiom->derived;
    });
  }
  const Value whole{Operand::slot(0), code.sorts().kind(code.signature().symbol(symbol).top().result),
                    role == Role::SuspendedSteps};
  for (Rule& rule : prepare_rules(code, symbol, chosen)) compile_whole_rule(code, std::move(rule), whole, role);
  code.return_value(Operand::constant(code.terms().nothing()));
  return code.finish();
}

}  // namespace

std::unique_ptr<Code> compile_symbol(Program& program, SymbolId symbol, Role role,
                                     std::span<const Axiom* const> axioms) {
  if (role != Role::Main && role != Role::Base) return compile_on_whole(program, symbol, role, axioms);
  return SymbolCompiler(program, symbol).whole(axioms);
}

std::unique_ptr<Code> compile_layer(Program& program, SymbolId symbol, std::span<const Axiom* const> axioms) {
  return SymbolCompiler(program, symbol).layer(axioms);
}

}  // namespace doppio

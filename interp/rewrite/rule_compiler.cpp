#include "rewrite/rule_compiler.h"

#include "module/identity.h"
#include "rewrite/expression_compiler.h"
#include "rewrite/helpers.h"
#include "term/convert.h"

namespace doppio {
namespace {

// The connective with which `:m-and` and its like join the right sides of all matches.
const Operator* joiner_of(const Signature& signature, const Axiom& axiom) {
  if (axiom.labels.empty()) return nullptr;
  for (const auto& [label, builtin] : {std::pair{":m-and", Builtin::And},
                                       {":m-or", Builtin::Or},
                                       {":m-and-also", Builtin::AndAlso},
                                       {":m-or-else", Builtin::OrElse}}) {
    if (axiom.has_label(label)) return signature.builtin_operator(builtin);
  }
  return nullptr;
}

class RuleCompiler {
 public:
  RuleCompiler(CodeBuilder& code, const Rule& rule, const Attempt& attempt)
      : code_(code), rule_(rule), axiom_(*rule.axiom), attempt_(attempt), expressions_(code, bindings_, rule.rhs) {
    bindings_.names = rule.variables;
    for (std::size_t i = 0; i < rule.variables.size(); ++i)
      bindings_.variables.push_back({rule.is_needed(i) || options().traced});
  }

  void compile(EmitMatch match, Label fail) {
    const Operator* joiner = lists_steps() ? nullptr : joiner_of(code_.signature(), axiom_);
    const Operand joined = joiner ? code_.copy(Operand::constant(code_.terms().nothing())) : Operand();
    const Label exhausted = joiner ? code_.label() : fail;
    check_context(fail);
    MatchCompiler matcher(code_, bindings_, !lists_steps() && !joiner);
    Label next = match(matcher, bindings_, exhausted);
    check_not_looping(next);
    if (code_.program().is_behavioural()) reopen_states(axiom_.lhs, false);
    reopen_unfinished();
    if (axiom_.condition && options().counted) code_.effect({.helper = helpers::count_condition, .data = &axiom_});
    if (axiom_.condition || joiner || lists_steps()) copy_suspensions();
    // A condition sees the parts of a collection as they were matched, and never what a transition has made.
    open_own_cells(code_, axiom_, rule_.rhs, !attempt_.parts_are_normal || (joiner && options().transitions),
                   attempt_.cells);
    expressions_.cells = &attempt_.cells.in_condition;
    Operand guard = Operand::constant(code_.terms().boolean(true));
    if (axiom_.condition && attempt_.role >= Role::GuardedSteps) {
      if (const Expr rest = expressions_.match_parts(axiom_.condition, next))
        guard = code_.copy(expressions_.value(rest).at);
    } else if (axiom_.condition) {
      next = check_condition(next);
    }
    empty_barred_cells(code_, rule_.rhs, attempt_.cells);
    expressions_.cells = &attempt_.cells.in_body;
    if (!attempt_.parts_are_normal) suspend_parts();
    fire();
    if (lists_steps()) return add_step(guard, next);
    if (joiner) return accumulate(joiner, joined, next, exhausted, fail);
    if (options().traced) return trace();
    expressions_.tail(rule_.rhs, promised_sort(code_.signature(), rule_.lhs.symbol));
  }

 private:
  [[nodiscard]] const ProgramOptions& options() const { return code_.program().options(); }
  [[nodiscard]] bool lists_steps() const { return attempt_.role >= Role::Steps; }

  void check_context(Label fail) {
    if (lists_steps()) return;
    if (axiom_.is_transition()) code_.effect({.helper = helpers::outside_condition}, fail);
    if (axiom_.behavioural && code_.sorts().is_hidden(code_.signature().sort_of(axiom_.lhs))) {
      code_.effect({.helper = helpers::behaviour_allowed}, fail);
    }
  }

  void check_not_looping(Label fail) {
    for (const Substitution& identities : lists_steps() ? std::span<const Substitution>() : rule_.looping) {
      const Label differs = code_.label();
      const std::vector<Bindings::Variable> before = bindings_.variables;
      for (const Binding& binding : identities) {
        if (const std::optional<std::size_t> index = bindings_.find(binding.variable)) {
          const Term identity = code_.arena().pin(to_value(code_.terms(), binding.value));
          code_.jump_unless_equal(bindings_.read(code_, *index), code_.constant(identity), differs);
        }
      }
      code_.jump(fail);
      code_.place(differs);
      bindings_.variables = before;
    }
  }

  // The rule evaluates its own copy of a lazy argument, so that the next rule sees it as it was.
  void copy_suspensions() {
    for (Bindings::Variable& variable : bindings_.variables) {
      if (variable.bound && variable.needed && variable.value.lazy) variable.value.at = code_.copy(variable.value.at);
    }
  }

  Label check_condition(Label fail) {
    if (!options().transitions && !options().traced)
      return expressions_.condition(axiom_.condition, fail, lists_steps());
    // Under `exec`, a condition is evaluated without transitions, and so must leave no values behind.
    std::vector<std::pair<std::size_t, Value>> lazy;
    for (std::size_t i = 0; i < bindings_.variables.size() && options().transitions; ++i) {
      if (bindings_.variables[i].bound && bindings_.variables[i].value.lazy)
        lazy.emplace_back(i, bindings_.variables[i].value);
    }
    if (options().transitions) copy_suspensions();
    const Operand saved = code_.helper({.helper = helpers::enter_condition});
    const Label failed = code_.label();
    const Label retry = expressions_.condition(axiom_.condition, failed, lists_steps());
    code_.effect({.a = saved, .helper = helpers::restore_context});
    for (const auto& [index, value] : lazy) bindings_.bind(index, value);
    const Label again = code_.label();
    code_.out_of_line(again, [&] {
      code_.effect({.helper = helpers::enter_condition});
      code_.jump(retry);
      code_.place(failed);
      code_.effect({.a = saved, .helper = helpers::restore_context});
      code_.jump(fail);
    });
    return again;
  }

  // A term whose strategy does not end at the top is not in normal form for good: a right side evaluates it again.
  void reopen_unfinished() {
    for (const SymbolId symbol : code_.program().unfinished_symbols()) {
      for (std::size_t index = 0; index < bindings_.variables.size(); ++index) {
        const Bindings::Variable& variable = bindings_.variables[index];
        const SortId result = code_.signature().symbol(symbol).top().result;
        if (!variable.bound || !variable.needed || !code_.sorts().same_kind(variable.value.sort, result)) continue;
        const Value value = bindings_.read(code_, index);
        bindings_.bind(
            index, {code_.helper({.symbol = symbol, .a = value.at, .helper = helpers::reopen_top}), value.sort, true});
      }
    }
  }

  // A state that was evaluated where behavioural equations are barred may be moved to where they are not.
  void reopen_states(const Expr& pattern, bool barred) {
    for (std::size_t i = 0; i < pattern.args().size(); ++i) {
      const Behaviour behaviour = code_.program().behaviour_of(code_.signature().symbol_of(pattern), i);
      reopen_states(pattern.arg(i), behaviour == Behaviour::Inherit ? barred : behaviour == Behaviour::Forbid);
    }
    const std::optional<std::size_t> index = pattern.is_variable() ? bindings_.find(pattern) : std::nullopt;
    if (!barred || !index || !pattern.sort()->hidden || !bindings_.variables[*index].needed) return;
    const Value value = bindings_.read(code_, *index);
    bindings_.bind(*index, {code_.helper({.a = value.at, .helper = helpers::reopen}), value.sort, true});
  }

  void suspend_parts() {
    for (const Pattern& part : rule_.lhs.args) {
      if (!part.wide || !part.is_variable() || bindings_.variables[part.variable].value.lazy) continue;
      Bindings::Variable& variable = bindings_.variables[part.variable];
      if (!variable.needed) continue;
      Instruction reopen{.symbol = rule_.lhs.symbol, .helper = helpers::suspend_collection};
      // In a sequence, only what lies across the seam is new.
      if (variable.run_symbol == rule_.lhs.symbol && rule_.lhs.occurrences(part.variable) == 1) {
        reopen.a = variable.run->sequence;
        reopen.operands = code_.keep(std::array{variable.run->from, variable.run->to});
        reopen.helper = helpers::reopen_seam;
        variable.deferred.reset();
      } else {
        reopen.a = bindings_.read(code_, part.variable).at;
      }
      variable.run_symbol = SymbolId::Nothing;
      bindings_.bind(part.variable, {code_.helper(reopen), variable.value.sort, true});
    }
  }

  void fire() {
    code_.add({.opcode = Opcode::Fire});
    if (options().counted) code_.effect({.helper = helpers::count_rewrite, .data = &axiom_});
  }

  void add_step(Operand guard, Label next) {
    SmallVector<Operand> actors;
    for (const Expr& variable : labelled_variables(axiom_))
      actors.push_back(code_.copy(expressions_.value(variable).at));
    code_.effect({.a = expressions_.value(rule_.rhs).at,
                  .b = guard,
                  .operands = code_.keep(as_span(actors)),
                  .helper = helpers::add_step,
                  .data = &axiom_});
    code_.jump(next);
  }

  void trace() {
    const Value result = expressions_.suspend(rule_.rhs);
    helpers::TracedRule traced{&axiom_, {}};
    SmallVector<Operand> values;
    for (std::size_t i = 0; i < bindings_.variables.size(); ++i) {
      if (!bindings_.variables[i].bound) continue;
      traced.variables.push_back(bindings_.names[i]);
      values.push_back(bindings_.read(code_, i).at);
    }
    code_.effect({.a = result.at,
                  .operands = code_.keep(as_span(values)),
                  .helper = helpers::trace_rewrite,
                  .data = code_.keep_payload(std::move(traced))});
    code_.force(result.at.index(), result.at);
    code_.return_value(result.at);
  }

  void accumulate(const Operator* joiner, Operand joined, Label next, Label exhausted, Label fail) {
    const Operand nothing = Operand::constant(code_.terms().nothing());
    const Label later = code_.label();
    const std::vector<Bindings::Variable> before = bindings_.variables;
    code_.branch(Opcode::JumpUnlessSame, joined, nothing, later);
    code_.move(joined.index(), expressions_.value(rule_.rhs).at);
    code_.jump(next);
    code_.place(later);
    bindings_.names.resize(before.size());
    bindings_.variables = before;
    bindings_.names.push_back(Expr::variable(Name("so far"), joiner->result));
    bindings_.variables.push_back({true, true, {joined}});
    code_.move(joined.index(), expressions_.value(Expr::application(joiner, {bindings_.names.back(), rule_.rhs})).at);
    code_.jump(next);
    code_.place(exhausted);
    code_.branch(Opcode::JumpIfSame, joined, nothing, fail);
    code_.return_value(joined);
  }

  CodeBuilder& code_;
  const Rule& rule_;
  const Axiom& axiom_;
  Attempt attempt_;
  Bindings bindings_;
  ExpressionCompiler expressions_;
};

}  // namespace

SortId promised_sort(const Signature& signature, SymbolId id) {
  const Symbol& symbol = signature.symbol(id);
  return symbol.has_top ? symbol.top().result : signature.sorts().kind(symbol.top().result);
}

Exprs labelled_variables(const Axiom& transition) {
  if (!transition.is_transition()) return {};
  Exprs variables = transition.variables();
  std::erase_if(variables, [&](const Expr& variable) {
    return std::ranges::none_of(transition.labels, [&](Name label) {
      return variable.name() == label.view().substr(0, label.view().find(':'));
    });
  });
  return variables;
}

std::optional<Rule> prepare_rule(CodeBuilder& code, SymbolId head, const Axiom& axiom) {
  Rule rule{&axiom, {}, {}, axiom.rhs, {}, {}};
  rule.lhs = make_pattern(code.terms(), code.arena(), axiom.lhs, rule.variables);
  if (rule.lhs.is_variable() || rule.lhs.symbol != head) return std::nullopt;
  if (!rule.variables.empty()) rule.looping = looping_instances(code.signature(), axiom);
  Exprs read = variables_of(axiom.rhs);
  collect_variables(axiom.condition, read);
  for (const Expr& variable : labelled_variables(axiom)) add_unique(read, variable);
  for (std::size_t i = 0; i < rule.variables.size(); ++i) {
    rule.needed.push_back(!rule.looping.empty() || contains(read, rule.variables[i]) || rule.lhs.occurrences(i) > 1);
  }
  return rule;
}

void extend(CodeBuilder& code, Rule& rule, End end) {
  const Pattern rest = make_extension(code.terms(), rule.lhs.symbol, rule.variables);
  rule.lhs.args.insert(end == End::Front ? rule.lhs.args.begin() : rule.lhs.args.end(), rest);
  const Expr& name = rule.variables.back();
  rule.rhs = Expr::application(code.signature().symbol(rule.lhs.symbol).op,
                               end == End::Front ? Exprs{name, rule.rhs} : Exprs{rule.rhs, name});
}

bool is_collector(CodeBuilder& code, const Rule& rule, const Pattern& part) {
  return part.wide && part.is_variable() && holds_all_parts(code.signature(), rule.lhs.symbol, part.sort) &&
         rule.lhs.occurrences(part.variable) == 1;
}

void compile_attempt(CodeBuilder& code, const Rule& rule, const Attempt& attempt, EmitMatch match, Label fail) {
  const int first_free = code.free_slot();
  RuleCompiler(code, rule, attempt).compile(match, fail);
  code.release(first_free);
}

}  // namespace doppio

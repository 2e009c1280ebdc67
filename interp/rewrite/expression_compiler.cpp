#include "rewrite/expression_compiler.h"

#include "rewrite/helpers.h"
#include "rewrite/match_compiler.h"
#include "term/convert.h"

namespace doppio {
namespace {

SmallVector<Operand> operands_of(std::span<const Value> values) {
  SmallVector<Operand> operands;
  for (const Value& value : values) operands.push_back(value.at);
  return operands;
}

bool is_sequential(const Expr& expr) {
  return has_builtin_head(expr, Builtin::AndAlso) || has_builtin_head(expr, Builtin::Conjunction);
}

// Whether it is `:=`, or a conjunction with one among its parts.
bool has_match(const Expr& expr) {
  return has_builtin_head(expr, Builtin::Match) ||
         ((has_builtin_head(expr, Builtin::And) || is_sequential(expr)) && std::ranges::any_of(expr.args(), has_match));
}

}  // namespace

Value ExpressionCompiler::variable(const Expr& expr) {
  const std::optional<std::size_t> index = bindings_.find(expr);
  if (!index) return code_.constant(code_.arena().pin(to_atom(code_.terms(), expr)));
  Value value = bindings_.read(code_, *index);
  if (!value.lazy) return value;
  const bool privately = speculation_ || unseen_;
  const int slot = privately ? code_.reserve() : value.at.index();
  if (speculation_) {
    code_.add({.opcode = Opcode::Peek, .result = slot, .a = value.at}, speculation_);
  } else {
    code_.force(slot, value.at);
  }
  value = {Operand::slot(slot), code_.optimistic() ? value.sort : code_.sorts().kind(value.sort)};
  if (!privately) bindings_.bind(*index, value);
  return value;
}

Value ExpressionCompiler::suspend(const Expr& expr) {
  const int slot = code_.free_slot();
  std::vector<SharedPart> shared;
  helpers::Template term{without_shared_calls(expr, shared), {}};
  SmallVector<Operand> operands;
  for (const SharedPart& part : shared) {
    term.variables.push_back(part.variable);
    operands.push_back(part.at);
  }
  for (const Expr& name : variables_of(term.expr)) {
    if (const std::optional<std::size_t> index = bindings_.find(name)) {
      term.variables.push_back(name);
      operands.push_back(bindings_.read(code_, *index).at);
    }
  }
  // A few literals are passed like variables, so that they are not read from their text each time.
  constexpr std::size_t kMostOperands = 12;
  any_subterm(term.expr, [&](const Expr& part) {
    if (operands.size() >= kMostOperands) return true;
    if (part.is_literal()) {
      term.variables.push_back(part);
      operands.push_back(variable(part).at);
    }
    return false;
  });
  const SortId sort = code_.signature().sort_of(expr);
  code_.release(slot);
  return {code_.helper({.operands = code_.keep(as_span(operands)),
                        .helper = helpers::suspend,
                        .data = code_.keep_payload(std::move(term))}),
          code_.optimistic() && shared.empty() ? sort : code_.sorts().kind(sort), true};
}

Value ExpressionCompiler::into(int slot, const Expr& expr) {
  code_.release(slot);
  Value result = value(expr);
  code_.release(slot);
  result.at = code_.copy(result.at);
  return result;
}

void ExpressionCompiler::require_sort(Value& value, SortId sort) {
  if (!code_.optimistic() || code_.sorts().leq(value.sort, sort)) return;
  const Label misfit = code_.label();
  const Label fits = code_.label();
  code_.jump_unless_sort(value, sort, misfit);
  code_.place(fits);
  code_.out_of_line(misfit, [&] {
    // An ill-sorted argument is evaluated, and may then fit.
    if (value.lazy) {
      code_.force(value.at.index(), value.at);
      const Label still = code_.label();
      code_.jump_unless_sort({value.at, code_.sorts().kind(value.sort)}, sort, still);
      code_.jump(fits);
      code_.place(still);
    }
    code_.effect({.helper = helpers::assumption_failed});
    code_.jump(fits);
  });
  value.sort = sort;
}

void ExpressionCompiler::in_argument(SymbolId symbol, std::size_t position, FunctionRef<void()> emit) {
  if (!code_.program().is_behavioural()) return emit();
  Behaviour behaviour = code_.program().behaviour_of(symbol, position);
  // CafeOBJ looks for a barring operator only as far up as the right side that a term came from.
  const bool is_state = code_.sorts().is_hidden(code_.signature().symbol(symbol).top().arguments[position]);
  if (behaviour == Behaviour::Inherit && is_state && body_ && !barred_) behaviour = Behaviour::Allow;
  if (behaviour == Behaviour::Inherit) return emit();
  const ScopedValue barred(barred_, behaviour != Behaviour::Allow);
  const Operand saved = code_.helper({.a = Operand::number(index_of(behaviour)), .helper = helpers::enter_argument});
  emit();
  code_.effect({.a = saved, .helper = helpers::restore_context});
}

bool ExpressionCompiler::is_inlined(const Expr& expr) {
  return expr.is_application() &&
         code_.signature().symbol(code_.signature().symbol_of(expr)).builtin() != Builtin::None &&
         code_.convention(code_.signature().symbol_of(expr)).inlined;
}

// Constructors over values are values. When speculating, so is arithmetic, which takes no longer than suspending it.
bool ExpressionCompiler::is_cheap(const Expr& expr, bool speculating) {
  if (!expr.is_application()) {
    const std::optional<std::size_t> index = bindings_.find(expr);
    return speculating || !index || !bindings_.variables[*index].value.lazy;
  }
  budget::poll();
  const SymbolId symbol = code_.signature().symbol_of(expr);
  const Convention convention = code_.convention(symbol);
  const bool is_float_step = is_float_operation(code_.signature().symbol(symbol).builtin()) && !convention.has_rules;
  return (convention.inert || (speculating && (is_float_step || is_arithmetic_step(expr)))) &&
         std::ranges::all_of(expr.args(), [&](const Expr& arg) { return is_cheap(arg, speculating); });
}

Value ExpressionCompiler::lazy_argument(const Expr& expr, bool observed, bool is_shared) {
  if (const std::optional<std::size_t> index = expr.is_variable() ? bindings_.find(expr) : std::nullopt)
    return bindings_.read(code_, *index);
  if (is_cheap(expr, false)) return value(expr);
  if (const std::optional<Operand> cell = is_shared ? cell_for(expr, false) : std::nullopt)
    return shared_suspension(expr, *cell);
  if (!code_.optimistic() || observed || !is_cheap(expr, true)) return suspend(expr);
  const int slot = code_.free_slot();
  const Label costly = code_.label();
  const Label done = code_.label();
  const std::vector<Bindings::Variable> before = bindings_.variables;
  const ScopedValue<std::optional<Label>> speculating(speculation_, costly);
  Value result = into(slot, expr);
  bindings_.variables = before;
  code_.place(done);
  code_.out_of_line(costly, [&] {
    const Value suspended = suspend(expr);
    code_.move(slot, suspended.at);
    code_.jump(done);
    result = {result.at, code_.sorts().join(result.sort, suspended.sort), true};
  });
  bindings_.variables = before;
  return result;
}

// With `in_place`, the arguments end up in consecutive new slots, ready for a call.
SmallVector<Value> ExpressionCompiler::arguments(const Expr& expr, SymbolId id, bool in_place) {
  const Convention convention = code_.convention(id);
  const Symbol& symbol = code_.signature().symbol(id);
  const bool checked = symbol.builtin() == Builtin::None && !convention.inert;
  SmallVector<Value> args;
  for (std::size_t i = 0; i < expr.args().size(); ++i) {
    const int slot = code_.free_slot();
    Value arg;
    if (Convention::has(convention.lazy, i)) {
      if (Convention::has(convention.kept, i) && symbol.builtin() == Builtin::None) force_shared(body_, expr.arg(i));
      const ScopedValue shared(
          cells, shares_below(expr, i) && shares_suspensions(code_.program().options()) ? cells : nullptr);
      arg = lazy_argument(expr.arg(i), Convention::has(convention.observed, i) || symbol.builtin() != Builtin::None,
                          shares_argument(code_, expr, i));
    } else {
      const ScopedValue unseen(
          unseen_, unseen_ || (Convention::has(convention.strict, i) && code_.program().observes_suspensions()));
      in_argument(id, i, [&] { arg = value(expr.arg(i)); });
    }
    code_.release(slot);
    if (in_place || (arg.at.is_slot() && (arg.at.index() >= slot || arg.lazy))) arg.at = code_.copy(arg.at);
    if (checked) require_sort(arg, code_.argument_sort(id, i, true));
    args.push_back(arg);
  }
  return args;
}

SortId ExpressionCompiler::result_sort(SymbolId id, std::span<const Value> args) const {
  const Symbol& symbol = code_.signature().symbol(id);
  const SortId top = symbol.top().result;
  if (!code_.optimistic() || !symbol.has_top) return code_.sorts().kind(top);
  // An equation on the top declaration may give any result of its sort, whatever the arguments were.
  if (code_.convention(id).has_rules && !is_arithmetic(symbol.builtin())) return top;
  SmallVector<SortId> sorts;
  for (const Value& arg : args) sorts.push_back(arg.sort);
  const Rank* rank = code_.signature().least_rank(id, as_span(sorts));
  return rank && (!symbol.identity() || is_arithmetic(symbol.builtin())) ? rank->result : top;
}

Value ExpressionCompiler::call(SymbolId symbol, std::span<const Value> args) {
  const int base = code_.free_slot();
  for (const Value& arg : args) code_.copy(arg.at);
  code_.call(symbol, base);
  return {Operand::slot(base), result_sort(symbol, args)};
}

Value ExpressionCompiler::call(const Expr& expr, SymbolId id) {
  const int base = code_.free_slot();
  const Symbol& symbol = code_.signature().symbol(id);
  const bool is_plain_join = symbol.is_assoc() && symbol.builtin() == Builtin::None && !symbol.lower &&
                             !code_.convention(id).has_rules && code_.convention(id).lazy == 0;
  const SmallVector<Value> args = arguments(expr, id, !is_plain_join);
  const SortId sort = result_sort(id, as_span(args));
  if (is_plain_join) {
    code_.release(base);
    code_.helper({.symbol = id, .a = args[0].at, .b = args[1].at, .helper = helpers::join});
  } else {
    code_.call(id, base);
  }
  Value result{Operand::slot(base), sort};
  // The identity leaves the other argument as it is, and a built-in promises nothing about the user's equations.
  const bool may_escape = symbol.identity() && std::ranges::any_of(args, [&](const Value& arg) {
                            return !code_.sorts().leq(arg.sort, sort);
                          });
  if (may_escape || is_arithmetic(symbol.builtin())) result.sort = code_.sorts().kind(sort);
  return result;
}

Value ExpressionCompiler::construct(SymbolId id, std::span<const Value> args) {
  Terms& terms = code_.terms();
  const Symbol& symbol = code_.signature().symbol(id);
  const SmallVector<Operand> operands = operands_of(args);
  if (std::ranges::none_of(operands, &Operand::is_slot)) {
    SmallVector<Term> constants;
    for (const Operand operand : operands) constants.push_back(operand.term());
    if (!code_.sorts().is_error(terms.result_sort(id, as_span(constants)))) {
      const Term node = terms.node(id, as_span(constants));
      if (args.empty()) return code_.constant(node);
      std::uint64_t* cell = code_.arena().allocate(node.words());
      std::copy_n(node.cell(), node.words(), cell);
      return code_.constant(Term::at(cell));
    }
  }
  Instruction build{.opcode = Opcode::Helper,
                    .symbol = id,
                    .result = code_.reserve(),
                    .operands = code_.keep(as_span(operands)),
                    .helper = helpers::construct};
  const SortId top = symbol.top().result;
  Value result{Operand::slot(build.result), code_.optimistic() && symbol.has_top ? top : code_.sorts().kind(top)};
  if (symbol.is_comm() || symbol.polymorphic || symbol.ranks.size() > 1) {
    if (!symbol.accepting.empty() && args.size() < 31 && !symbol.may_be_irregular && !symbol.is_comm() &&
        std::ranges::none_of(args, &Value::lazy)) {
      build.opcode = Opcode::ConstructRanked;
      for (std::size_t i = 0; i < args.size(); ++i) {
        const auto accepts = [&](const Rank& rank) { return code_.sorts().leq(args[i].sort, rank.arguments[i]); };
        if (!std::ranges::all_of(symbol.ranks, accepts)) build.base |= 1 << i;
      }
    }
    code_.add(build);
    return result;
  }
  const Label misfit = code_.label();
  const Label done = code_.label();
  for (std::size_t i = 0; i < args.size(); ++i) code_.jump_unless_sort(args[i], symbol.top().arguments[i], misfit);
  code_.add(
      {.opcode = Opcode::Construct, .sort = top, .symbol = id, .result = build.result, .operands = build.operands});
  if (!code_.is_used(misfit)) return {result.at, top};
  code_.place(done);
  code_.out_of_line(misfit, [&] {
    code_.add(build);
    code_.jump(done);
  });
  return result;
}

Value ExpressionCompiler::value(const Expr& expr) {
  if (!expr.is_application()) return variable(expr);
  budget::poll();
  const SymbolId symbol = code_.signature().symbol_of(expr);
  const int slot = code_.free_slot();
  if (code_.program().options().traced) {
    const Value suspended = suspend(expr);
    code_.force(slot, suspended.at);
    return {suspended.at, suspended.sort};
  }
  if (const std::optional<Conditional> branches = as_conditional(expr)) {
    const Label done = code_.label();
    std::optional<SortId> sort;
    choose(
        expr, *branches, code_.reserve(),
        [&](const Expr& branch) {
          const Value result = value(branch);
          sort = sort ? code_.sorts().join(*sort, result.sort) : result.sort;
          code_.move(slot, result.at);
          code_.jump(done);
        },
        [&] { code_.jump(done); });
    code_.place(done);
    code_.release(slot + 1);
    return {Operand::slot(slot), code_.optimistic() ? *sort : code_.sorts().kind(*sort)};
  }
  if (code_.convention(symbol).inert) {
    const SmallVector<Value> args = arguments(expr, symbol, false);
    code_.release(slot);
    return construct(symbol, as_span(args));
  }
  if (is_arithmetic_step(expr)) return arithmetic(expr);
  if (code_.optimistic() && is_inlined(expr)) return connective(expr, symbol);
  const std::optional<Operand> cell = cell_for(expr, true);
  return cell ? shared_call(expr, *cell) : call(expr, symbol);
}

// A test or a connective as a value, with the decided cases in line.
Value ExpressionCompiler::connective(const Expr& expr, SymbolId symbol) {
  const Builtin builtin = code_.signature().symbol(symbol).builtin();
  const Operand yes = Operand::constant(code_.terms().boolean(true));
  const Operand no = Operand::constant(code_.terms().boolean(false));
  const int slot = code_.reserve();
  const Label done = code_.label();
  const Label other = code_.label();
  if (builtin == Builtin::And || builtin == Builtin::Or) {
    const SmallVector<Value> args = arguments(expr, symbol, false);
    code_.jump_unless_sort(args[1], code_.sorts().with_role(SortRole::Bool), other);
    code_.move(slot, args[1].at);
    code_.branch(Opcode::JumpIfSame, args[0].at, builtin == Builtin::And ? yes : no, done);
    code_.move(slot, args[0].at);
    code_.branch(Opcode::JumpUnlessSame, args[0].at, builtin == Builtin::And ? no : yes, other);
    code_.out_of_line(other, [&] {
      code_.move(slot, call(symbol, as_span(args)).at);
      code_.jump(done);
    });
  } else {
    test(expr, slot, other, done);
    code_.move(slot, yes);
    code_.jump(done);
    code_.place(other);
    code_.move(slot, no);
  }
  code_.place(done);
  code_.release(slot + 1);
  const Symbol& head = code_.signature().symbol(symbol);
  return {Operand::slot(slot), head.has_top ? head.top().result : code_.sorts().kind(head.top().result)};
}

void ExpressionCompiler::tail(const Expr& expr, SortId promised) {
  budget::poll();
  const int slot = code_.free_slot();
  if (const std::optional<Conditional> branches = as_conditional(expr)) {
    choose(
        expr, *branches, code_.reserve(), [&](const Expr& branch) { tail(branch, promised); },
        [&] { code_.return_value(Operand::slot(slot)); });
    return code_.release(slot);
  }
  const SymbolId id = code_.signature().symbol_of(expr);
  if (expr.is_application() && !code_.convention(id).inert && !is_inlined(expr)) {
    const Symbol& symbol = code_.signature().symbol(id);
    const bool keeps_promise =
        !code_.optimistic() || (symbol.has_top && code_.sorts().leq(symbol.top().result, promised));
    if (keeps_promise && (code_.convention(id).has_rules || !code_.optimistic()) &&
        !(code_.optimistic() && symbol.builtin() != Builtin::None)) {
      if (const std::optional<Operand> cell = cell_for(expr, true))
        unless_filled(*cell, [&](Operand value) { code_.return_value(value); });
      code_.tail_call(id, Role::Main, as_span(operands_of(as_span(arguments(expr, id, false)))));
      return code_.release(slot);
    }
  }
  Value result = value(expr);
  require_sort(result, promised);
  code_.return_value(result.at);
  code_.release(slot);
}

std::optional<ExpressionCompiler::Conditional> ExpressionCompiler::as_conditional(const Expr& expr) {
  if (expr.args().size() < 2 || (expr.args().size() == 2 && !is_inlined(expr))) return std::nullopt;
  const auto truth = [&](Builtin which) { return Expr::application(code_.signature().builtin_operator(which)); };
  switch (code_.signature().symbol(code_.signature().symbol_of(expr)).builtin()) {
    case Builtin::If: return Conditional{expr.arg(1), expr.arg(2)};
    case Builtin::AndAlso:
    case Builtin::Conjunction: return Conditional{expr.arg(1), truth(Builtin::False)};
    case Builtin::OrElse: return Conditional{truth(Builtin::True), expr.arg(1)};
    default: return std::nullopt;
  }
}

// All occurrences of a variable in one rule share it: if `evaluated` evaluates one, those in `inside` show the value.
void ExpressionCompiler::force_shared(const Expr& evaluated, const Expr& inside) {
  if (evaluated.is_ground()) return;
  if (evaluated.is_variable()) {
    if (occurs_in(evaluated, inside)) variable(evaluated);
    return;
  }
  const Convention convention = code_.convention(code_.signature().symbol_of(evaluated));
  for (std::size_t i = 0; i < evaluated.args().size(); ++i) {
    if (!Convention::has(convention.lazy | convention.strict, i)) force_shared(evaluated.arg(i), inside);
  }
}

void ExpressionCompiler::choose(const Expr& expr, const Conditional& branches, int slot,
                                FunctionRef<void(const Expr&)> emit_branch, FunctionRef<void()> after_stuck) {
  const Label no = code_.label();
  const Label undecided = code_.label();
  const bool binds = has_builtin_head(expr.arg(0), Builtin::Match);
  std::vector<Bindings::Variable> before = bindings_.variables;
  test(expr.arg(0), slot, no, undecided);
  if (!binds) {
    before = bindings_.variables;
    code_.release(slot + 1);
  }
  const auto restore = [&] {
    bindings_.names.resize(before.size());
    bindings_.variables = before;
    code_.release(slot + 1);
  };
  emit_branch(branches.yes);
  restore();
  code_.place(no);
  emit_branch(branches.no);
  restore();
  code_.out_of_line(undecided, [&] {
    code_.effect({.helper = helpers::assumption_failed});
    if (!code_.optimistic()) {
      if (std::ranges::any_of(before, [](const Bindings::Variable& known) { return known.value.lazy; }))
        force_shared(body_, expr);
      const ScopedValue<const HashMap<Expr, CallCell>*> unshared(cells, nullptr);
      SmallVector<Value> args{{Operand::slot(slot)}};
      for (const Expr& branch : std::span(expr.args()).subspan(1)) args.push_back(lazy_argument(branch, true, false));
      code_.move(slot, call(code_.signature().symbol_of(expr), as_span(args)).at);
    }
    after_stuck();
  });
  restore();
}

void ExpressionCompiler::test_value(Operand value, int slot, Label no, Label undecided) {
  if (no == undecided)
    return code_.branch(Opcode::JumpUnlessSame, value, Operand::constant(code_.terms().boolean(true)), no);
  code_.move(slot, value);
  code_.branch(Opcode::JumpIfSame, Operand::slot(slot), Operand::constant(code_.terms().boolean(false)), no);
  code_.branch(Opcode::JumpUnlessSame, Operand::slot(slot), Operand::constant(code_.terms().boolean(true)), undecided);
}

bool is_kept_in(CodeBuilder& code, const Expr& name, const Expr& pattern) {
  for (std::size_t i = 0; i < pattern.args().size(); ++i) {
    const bool kept = Convention::has(code.convention(code.signature().symbol_of(pattern)).kept, i);
    if (kept ? occurs_in(name, pattern.arg(i)) : is_kept_in(code, name, pattern.arg(i))) return true;
  }
  return false;
}

Label ExpressionCompiler::match(const Expr& expr, Label fail) {
  const Value subject = into(code_.free_slot(), expr.arg(1));
  // A variable that is bound already is compared by its value.
  const ScopedValue visibly(unseen_, false);
  for (const Expr& name : variables_of(expr.arg(0))) {
    const auto index = bindings_.find(name);
    if (index && bindings_.variables[*index].value.lazy && !is_kept_in(code_, name, expr.arg(0))) variable(name);
  }
  const Pattern pattern = make_pattern(code_.terms(), code_.arena(), expr.arg(0), bindings_.names);
  bindings_.variables.resize(bindings_.names.size());
  return MatchCompiler(code_, bindings_).match(pattern, subject, fail);
}

void ExpressionCompiler::test(const Expr& expr, int slot, Label no, Label undecided) {
  if (has_builtin_head(expr, Builtin::Match)) {
    match(expr, no);
    return;
  }
  const bool inlined = !code_.program().options().traced && is_inlined(expr);
  const SymbolId symbol = code_.signature().symbol_of(expr);
  const Builtin builtin = inlined ? code_.signature().symbol(symbol).builtin() : Builtin::None;
  if (is_comparison(builtin)) return compare(expr, slot, no, undecided);
  const Label yes = code_.label();
  if (builtin == Builtin::Not && code_.optimistic()) {
    const Label unknown = code_.label();
    test(expr.arg(0), slot, yes, unknown);
    code_.jump(no);
    code_.out_of_line(unknown, [&] {
      test_value(call(symbol, std::array{Value{Operand::slot(slot)}}).at, slot, no, undecided);
      code_.jump(yes);
    });
  } else if (builtin == Builtin::Identical || builtin == Builtin::NotIdentical) {
    const SmallVector<Value> args = arguments(expr, symbol, false);
    const Label same = builtin == Builtin::Identical ? yes : no;
    const Label different = builtin == Builtin::Identical ? no : yes;
    const Label large = code_.label();
    code_.branch(Opcode::JumpIfSame, args[0].at, args[1].at, same);
    for (const Value& arg : args) code_.branch(Opcode::JumpUnlessSmall, arg.at, {}, large);
    code_.jump(different);
    code_.place(large);
    code_.effect({.a = args[0].at, .b = args[1].at, .helper = helpers::identical}, different);
    code_.jump(same);
  } else {
    test_value(value(expr).at, slot, no, undecided);
  }
  code_.place(yes);
}

Expr ExpressionCompiler::match_parts(const Expr& condition, Label& fail) {
  if (!has_match(condition)) return condition;
  if (has_builtin_head(condition, Builtin::Match)) {
    fail = match(condition, fail);
    return {};
  }
  const Expr left = match_parts(condition.arg(0), fail);
  const Expr right = match_parts(condition.arg(1), fail);
  return left && right ? condition.with_args({left, right}) : left ? left : right;
}

Label ExpressionCompiler::condition(const Expr& expr, Label fail, bool report) {
  budget::poll();
  if (has_builtin_head(expr, Builtin::Match)) return match(expr, fail);
  if ((is_sequential(expr) && is_inlined(expr)) || has_match(expr)) {
    return condition(expr.arg(1), condition(expr.arg(0), fail, report), report);
  }
  const int slot = code_.reserve();
  const Label undecided = report ? code_.label() : fail;
  test(expr, slot, fail, undecided);
  if (report) {
    code_.out_of_line(undecided, [&] {
      code_.effect({.a = Operand::slot(slot), .helper = helpers::doubt_condition});
      code_.jump(fail);
    });
  }
  code_.release(slot);
  return fail;
}

}  // namespace doppio

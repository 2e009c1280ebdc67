// The part of `ExpressionCompiler` that compiles built-in arithmetic in line.
#include "rewrite/expression_compiler.h"

namespace doppio {

bool ExpressionCompiler::is_arithmetic_step(const Expr& expr) {
  if (!is_inlined(expr)) return false;
  const Builtin builtin = code_.signature().symbol(code_.signature().symbol_of(expr)).builtin();
  return is_arithmetic(builtin) && !is_comparison(builtin);
}

void ExpressionCompiler::evaluate_leaves(const Expr& expr, Formula& formula) {
  budget::poll();
  for (const Expr& arg : expr.args()) {
    if (is_arithmetic_step(arg)) {
      evaluate_leaves(arg, formula);
    } else {
      formula.leaves.push_back(value(arg));
    }
  }
}

ExpressionCompiler::Formula ExpressionCompiler::begin_formula(const Expr& expr) {
  Formula formula;
  formula.slow = speculation_ ? *speculation_ : code_.label();
  evaluate_leaves(expr, formula);
  SmallVector<Operand, 8> tested;
  for (const Value& leaf : formula.leaves) {
    if (contains(tested, leaf.at) || (!leaf.at.is_slot() && leaf.at.term().is_small())) continue;
    code_.branch(Opcode::JumpUnlessSmall, leaf.at, {}, formula.slow);
    tested.push_back(leaf.at);
  }
  return formula;
}

Value ExpressionCompiler::fast_arithmetic(const Expr& expr, Formula& formula) {
  if (!is_arithmetic_step(expr)) return formula.leaves[formula.next++];
  const int slot = code_.free_slot();
  SmallVector<Value> args;
  for (const Expr& arg : expr.args()) args.push_back(fast_arithmetic(arg, formula));
  const SymbolId symbol = code_.signature().symbol_of(expr);
  const Operand x = args[0].at;
  const Operand y = args.back().at;
  const Operand zero = Operand::number(0);
  const Operand one = Operand::number(1);
  code_.release(slot);
  const Operand result = Operand::slot(code_.reserve());
  const auto emit = [&](Opcode opcode, Operand a, Operand b) {
    code_.add({.opcode = opcode, .result = slot, .a = a, .b = b}, formula.slow);
  };
  switch (code_.signature().symbol(symbol).builtin()) {
    case Builtin::Add: emit(Opcode::Add, x, y); break;
    case Builtin::Subtract: emit(Opcode::Subtract, x, y); break;
    case Builtin::Multiply: emit(Opcode::Multiply, x, y); break;
    case Builtin::Quotient: emit(Opcode::Quotient, x, y); break;
    case Builtin::Remainder: emit(Opcode::Remainder, x, y); break;
    case Builtin::Successor: emit(Opcode::Add, x, one); break;
    case Builtin::Negate: emit(Opcode::Subtract, zero, x); break;
    case Builtin::Predecessor:
      code_.branch(Opcode::JumpIfLess, x, one, formula.slow);
      emit(Opcode::Subtract, x, one);
      break;
    default: {
      const Label done = code_.label();
      for (const Operand operand : {x, y}) code_.branch(Opcode::JumpIfLess, operand, zero, formula.slow);
      emit(Opcode::Subtract, x, y);
      code_.branch(Opcode::JumpUnlessLess, result, zero, done);
      emit(Opcode::Subtract, zero, result);
      code_.place(done);
    }
  }
  return {result, result_sort(symbol, as_span(args))};
}

Value ExpressionCompiler::slow_arithmetic(const Expr& expr, Formula& formula) {
  SmallVector<Value> args;
  for (const Expr& arg : expr.args())
    args.push_back(is_arithmetic_step(arg) ? slow_arithmetic(arg, formula) : formula.leaves[formula.next++]);
  return call(code_.signature().symbol_of(expr), as_span(args));
}

Value ExpressionCompiler::arithmetic(const Expr& expr) {
  const int slot = code_.free_slot();
  Formula formula = begin_formula(expr);
  const int after_leaves = code_.free_slot();
  const Value result = fast_arithmetic(expr, formula);
  code_.move(slot, result.at);
  if (!speculation_) {
    const Label done = code_.label();
    code_.place(done);
    code_.out_of_line(formula.slow, [&] {
      formula.next = 0;
      code_.release(after_leaves);
      Value computed{slow_arithmetic(expr, formula).at, code_.sorts().kind(result.sort)};
      require_sort(computed, result.sort);
      code_.move(slot, computed.at);
      code_.jump(done);
    });
  }
  code_.release(slot + 1);
  return {Operand::slot(slot), result.sort};
}

void ExpressionCompiler::compare(const Expr& expr, int slot, Label no, Label undecided) {
  Formula formula = begin_formula(expr);
  const Operand x = fast_arithmetic(expr.arg(0), formula).at;
  const Operand y = fast_arithmetic(expr.arg(1), formula).at;
  switch (code_.signature().symbol(code_.signature().symbol_of(expr)).builtin()) {
    case Builtin::Less: code_.branch(Opcode::JumpUnlessLess, x, y, no); break;
    case Builtin::LessEqual: code_.branch(Opcode::JumpIfLess, y, x, no); break;
    case Builtin::Greater: code_.branch(Opcode::JumpUnlessLess, y, x, no); break;
    default: code_.branch(Opcode::JumpIfLess, x, y, no); break;
  }
  const Label yes = code_.label();
  code_.place(yes);
  code_.out_of_line(formula.slow, [&] {
    formula.next = 0;
    test_value(slow_arithmetic(expr, formula).at, slot, no, undecided);
    code_.jump(yes);
  });
}

}  // namespace doppio

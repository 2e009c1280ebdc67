// The part of `ExpressionCompiler` that compiles the calls that have cells; see `shared_calls.h`.
#include "rewrite/expression_compiler.h"
#include "rewrite/helpers.h"

namespace doppio {

// Emits the code that empties the cell if it was filled for other values of the variables.
std::optional<Operand> ExpressionCompiler::cell_for(const Expr& expr, bool is_evaluated) {
  if (!cells || cells->empty()) return std::nullopt;
  const auto found = cells->find(expr);
  if (found == cells->end()) return std::nullopt;
  const CallCell& cell = found->second;
  if (!std::ranges::all_of(cell.guards,
                           [&](const CallCell::Guard& guard) { return bindings_.find(guard.variable).has_value(); }))
    return std::nullopt;
  // Whether or not the call is made, its variables show what it evaluates.
  if (is_evaluated && !unseen_) force_shared(expr, expr);
  for (const CallCell::Guard& guard : cell.guards) {
    const Operand now = bindings_.read(code_, *bindings_.find(guard.variable)).at;
    const Label changed = code_.label();
    const Label done = code_.label();
    code_.branch(Opcode::JumpIfSame, now, guard.last, done);
    code_.effect({.a = now, .b = guard.last, .helper = helpers::same}, changed);
    code_.place(done);
    code_.out_of_line(changed, [&] {
      code_.move(guard.last.index(), now);
      if (guard.is_fixed) {  // A number or a truth value shows no suspension.
        for (const bool truth : {false, true})
          code_.branch(Opcode::JumpIfSame, cell.at, Operand::constant(code_.terms().boolean(truth)), done);
        const Label large = code_.label();
        code_.branch(Opcode::JumpUnlessSmall, cell.at, {}, large);
        code_.jump(done);
        code_.place(large);
      }
      code_.move(cell.at.index(), Operand::constant(code_.terms().nothing()));
      code_.jump(done);
    });
  }
  return cell.at;
}

// Goes on if the cell is empty. Otherwise its value is put into the first free slot, and `use` says what follows.
void ExpressionCompiler::unless_filled(Operand cell, FunctionRef<void(Operand)> use) {
  const Label filled = code_.label();
  code_.branch(Opcode::JumpUnlessSame, cell, Operand::constant(code_.terms().nothing()), filled);
  code_.out_of_line(filled, [&] {
    const int slot = code_.reserve();
    code_.force(slot, cell);
    use(Operand::slot(slot));
  });
}

Value ExpressionCompiler::shared_call(const Expr& expr, Operand cell) {
  const Label done = code_.label();
  unless_filled(cell, [&](Operand /*value*/) { code_.jump(done); });
  const std::vector<Bindings::Variable> before = bindings_.variables;
  const Value result = call(expr, code_.signature().symbol_of(expr));
  code_.move(cell.index(), result.at);
  bindings_.variables = before;
  bindings_.names.resize(before.size());
  code_.place(done);
  return result;
}

Value ExpressionCompiler::shared_suspension(const Expr& expr, Operand cell) {
  const int slot = code_.free_slot();
  const Label done = code_.label();
  // If its term can be seen, it has to be this occurrence's own.
  if (!code_.program().observes_suspensions())
    code_.branch(Opcode::JumpUnlessSame, cell, Operand::constant(code_.terms().nothing()), done);
  const std::vector<Bindings::Variable> before = bindings_.variables;
  const Value result = suspend(expr);
  code_.effect({.result = cell.index(), .a = result.at, .b = cell, .helper = helpers::share});
  bindings_.variables = before;
  code_.place(done);
  code_.release(slot);
  return {code_.copy(cell), code_.sorts().kind(result.sort), true};
}

// `expr` with a variable in the place of each shared call below its top. These are added to `shared`.
Expr ExpressionCompiler::without_shared_calls(const Expr& expr, std::vector<SharedPart>& shared) {
  if (!cells || cells->empty() || expr.args().empty()) return expr;
  budget::poll();
  Exprs args = expr.args();
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (!shares_below(expr, i)) continue;
    if (const std::optional<Operand> cell = shares_argument(code_, expr, i) ? cell_for(args[i], false) : std::nullopt) {
      const Operand at = shared_suspension(args[i], *cell).at;
      args[i] = Expr::variable(Name("shared " + std::to_string(shared.size())), universal_sort());
      shared.push_back({args[i], at});
    } else {
      args[i] = without_shared_calls(args[i], shared);
    }
  }
  return expr.with_args(std::move(args));
}

}  // namespace doppio

// Compiles right sides and conditions to direct calls. No redex is built: a term is allocated only for a
// constructor, a stuck call or a suspension.
#pragma once

#include "rewrite/bindings.h"
#include "rewrite/shared_calls.h"

namespace doppio {

// Whether `name` occurs in an argument of `pattern` that is never evaluated, and so has to be compared as written.
bool is_kept_in(CodeBuilder& code, const Expr& name, const Expr& pattern);

class ExpressionCompiler {
 public:
  // `body` is the rule's right side; a variable that it evaluates shows its value in a conditional that is stuck.
  ExpressionCompiler(CodeBuilder& code, Bindings& bindings, Expr body)
      : code_(code), bindings_(bindings), body_(std::move(body)) {}

  // Evaluates `expr`. Slots that it reserves stay reserved; a new result is in the first of them.
  Value value(const Expr& expr);
  // Evaluates `expr` and returns it from the procedure. An optimistic program checks that it has the sort `promised`.
  void tail(const Expr& expr, SortId promised);
  // Goes to `fail` unless `expr` is true, and returns the label that tries the next match of its `:=` parts.
  // With `report`, a condition that is neither true nor false is noted as a doubt.
  Label condition(const Expr& expr, Label fail, bool report);
  // Carries out only the `:=` parts of a condition, and gives the rest of it; null if there is none.
  Expr match_parts(const Expr& condition, Label& fail);
  // Builds `expr` as it is.
  Value suspend(const Expr& expr);

  // Runs `emit` with behavioural equations allowed or not, as the argument of `symbol` requires.
  void in_argument(SymbolId symbol, std::size_t position, FunctionRef<void()> emit);
  Value construct(SymbolId symbol, std::span<const Value> args);
  void require_sort(Value& value, SortId sort);

  const HashMap<Expr, CallCell>* cells = nullptr;  // Of what is being compiled.

 private:
  // A conditional, or a connective that acts as one.
  struct Conditional {
    Expr yes;
    Expr no;
  };

  Value variable(const Expr& expr);
  Value into(int slot, const Expr& expr);
  SmallVector<Value> arguments(const Expr& expr, SymbolId symbol, bool in_place);
  Value lazy_argument(const Expr& expr, bool observed, bool is_shared);
  Value call(const Expr& expr, SymbolId symbol);
  Value call(SymbolId symbol, std::span<const Value> args);
  [[nodiscard]] SortId result_sort(SymbolId symbol, std::span<const Value> args) const;
  bool is_cheap(const Expr& expr, bool speculating);
  bool is_inlined(const Expr& expr);

  std::optional<Conditional> as_conditional(const Expr& expr);
  void choose(const Expr& expr, const Conditional& branches, int slot, FunctionRef<void(const Expr&)> emit_branch,
              FunctionRef<void()> after_stuck);
  void force_shared(const Expr& evaluated, const Expr& inside);
  // Falls through if `expr` is true. If it is not false either, its value is in `slot` at `undecided`.
  void test(const Expr& expr, int slot, Label no, Label undecided);
  void test_value(Operand value, int slot, Label no, Label undecided);
  Label match(const Expr& expr, Label fail);
  Value connective(const Expr& expr, SymbolId symbol);

  struct SharedPart {
    Expr variable;
    Operand at;
  };
  std::optional<Operand> cell_for(const Expr& expr, bool is_evaluated);
  void unless_filled(Operand cell, FunctionRef<void(Operand)> use);
  Value shared_call(const Expr& expr, Operand cell);
  Value shared_suspension(const Expr& expr, Operand cell);
  Expr without_shared_calls(const Expr& expr, std::vector<SharedPart>& shared);

  // Arithmetic on small integers, with one slow path for a whole formula.
  struct Formula {
    SmallVector<Value, 8> leaves{};
    std::size_t next = 0;
    Label slow{};
  };
  bool is_arithmetic_step(const Expr& expr);
  Formula begin_formula(const Expr& expr);
  void evaluate_leaves(const Expr& expr, Formula& formula);
  Value fast_arithmetic(const Expr& expr, Formula& formula);
  Value slow_arithmetic(const Expr& expr, Formula& formula);
  Value arithmetic(const Expr& expr);
  void compare(const Expr& expr, int slot, Label no, Label undecided);

  CodeBuilder& code_;
  Bindings& bindings_;
  Expr body_;
  std::optional<Label> speculation_;  // Where to go when what is being tried turns out not to be cheap.
  bool barred_ = false;               // An operator above, in this right side, keeps behavioural equations out.
  bool unseen_ = false;               // The language would not evaluate this here, so variables must not show it.
};

}  // namespace doppio

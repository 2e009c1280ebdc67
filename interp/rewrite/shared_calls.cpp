#include "rewrite/shared_calls.h"

#include <fmt/format.h>

#include <cassert>

#include "rewrite/helpers.h"

namespace doppio {
namespace {

// A trace shows every step, and behavioural equations make the value of a call depend on where it stands.
bool may_share(CodeBuilder& code) { return !code.program().options().traced && !code.program().is_behavioural(); }

// What is not defined by the user's rules costs a bounded number of rewrites.
bool is_worth_sharing(CodeBuilder& code, const Expr& expr) {
  if (!expr.is_application()) return false;
  const SymbolId symbol = code.signature().symbol_of(expr);
  const Builtin builtin = code.signature().symbol(symbol).builtin();
  return (builtin == Builtin::None || builtin == Builtin::Equals) && code.convention(symbol).has_rules;
}

// Most rules do not, and this is quicker to find out than which calls they repeat.
bool repeats_an_operator(const Expr& expr, SmallVector<Name, 16>& seen) {
  if (!expr || !expr.is_application()) return false;
  budget::poll();
  if (expr.op()->builtin() == Builtin::None || expr.op()->builtin() == Builtin::Equals) {
    if (seen.size() == seen.static_capacity || contains(seen, expr.op()->name)) return true;
    seen.push_back(expr.op()->name);
  }
  return std::ranges::any_of(expr.args(), [&](const Expr& arg) { return repeats_an_operator(arg, seen); });
}

bool is_passed_lazily(CodeBuilder& code, const Expr& variable, const Expr& expr) {
  if (expr.is_ground() || expr.is_variable()) return false;
  budget::poll();
  const Convention convention = code.convention(code.signature().symbol_of(expr));
  for (std::size_t i = 0; i < expr.args().size(); ++i) {
    const bool lazy = Convention::has(convention.lazy | convention.strict, i);
    if (lazy ? occurs_in(variable, expr.arg(i)) : is_passed_lazily(code, variable, expr.arg(i))) return true;
  }
  return false;
}

SmallVector<CallCell::Guard, 1> guards_of(CodeBuilder& code, const Expr& call, const Exprs& fixed) {
  SmallVector<CallCell::Guard, 1> guards;
  for (const Expr& variable : variables_of(call)) {
    const bool is_fixed = contains(fixed, variable);
    if (!is_fixed || (code.program().observes_suspensions() && is_passed_lazily(code, variable, call)))
      guards.push_back({variable, is_fixed});
  }
  return guards;
}

CallCell empty_cell(CodeBuilder& code, const Expr& call, const Exprs& fixed) {
  const Operand nothing = Operand::constant(code.terms().nothing());
  CallCell cell{code.copy(nothing), guards_of(code, call, fixed)};
  for (CallCell::Guard& guard : cell.guards) guard.last = code.copy(nothing);
  if (code.program().options().transitions) cell.barred_steps = code.helper({.helper = helpers::count_barred});
  return cell;
}

// Goes through the calls in the order of evaluation. The two branches of a conditional do not repeat each other.
class CallFinder {
 public:
  explicit CallFinder(CodeBuilder& code) : code_(code) {}

  void visit(const Expr& expr, bool is_shared = true) {
    if (!expr || !expr.is_application()) return;
    budget::poll();
    if (is_shared && is_worth_sharing(code_, expr)) {
      if (!on_path_.insert(expr).second) return add_unique(repeated, expr);
      calls.push_back(expr);
    }
    if (has_builtin_head(expr, Builtin::If)) return visit_conditional(expr);
    for (std::size_t i = 0; i < expr.args().size(); ++i) {
      if (shares_below(expr, i)) visit(expr.arg(i), shares_argument(code_, expr, i));
    }
  }

  Exprs calls;
  Exprs repeated;

 private:
  void visit_conditional(const Expr& expr) {
    visit(expr.arg(0));
    const std::size_t first = calls.size();
    visit(expr.arg(1));
    const std::size_t last = calls.size();
    for (std::size_t i = first; i < last; ++i) on_path_.erase(calls[i]);
    visit(expr.arg(2));
    for (std::size_t i = first; i < last; ++i) on_path_.insert(calls[i]);
  }

  CodeBuilder& code_;
  HashSet<Expr> on_path_;
};

}  // namespace

bool shares_below(const Expr& expr, std::size_t position) {
  // These take patterns.
  return !has_builtin_head(expr, Builtin::Search) && (!has_builtin_head(expr, Builtin::Match) || position == 1);
}

// A pattern can see whether an argument that a strategy keeps has been evaluated.
bool shares_argument(CodeBuilder& code, const Expr& expr, std::size_t position) {
  if (has_builtin_head(expr, Builtin::If) || !expr.arg(position).is_application()) return true;
  const SymbolId symbol = code.signature().symbol_of(expr);
  if (!code.signature().symbol(symbol).attributes.strategy) return true;
  const Convention convention = code.convention(symbol);
  return !Convention::has(convention.kept & ~convention.on_demand, position);
}

bool shares_suspensions(const ProgramOptions& options) {
  return !options.transitions || (options.optimistic && !options.steps_in_arguments);
}

void open_own_cells(CodeBuilder& code, const Axiom& axiom, const Expr& body, bool apart, CallCells& cells) {
  if (!may_share(code)) return;
  if (SmallVector<Name, 16> seen; !repeats_an_operator(axiom.condition, seen) && !repeats_an_operator(body, seen)) {
    if (!apart) cells.in_body = cells.in_condition;
    return;
  }
  const auto open = [&](const Expr& call) { return empty_cell(code, call, variables_of(axiom.lhs)); };
  CallFinder finder(code);
  finder.visit(axiom.condition);
  if (apart) {
    CallFinder in_body(code);
    in_body.visit(body);
    for (const Expr& call : in_body.repeated) cells.in_body.emplace(call, open(call));
  } else {
    finder.visit(body);
  }
  for (const Expr& call : finder.repeated) {
    if (!cells.in_condition.contains(call)) cells.in_condition.emplace(call, open(call));
  }
  if (!apart) cells.in_body = cells.in_condition;
}

void empty_barred_cells(CodeBuilder& code, const Expr& body, const CallCells& cells) {
  if (!code.program().options().transitions || cells.in_body.empty()) return;
  CallFinder finder(code);
  finder.visit(body);
  for (const Expr& call : finder.calls) {
    const auto found = cells.in_body.find(call);
    if (found == cells.in_body.end()) continue;
    const Label holds = code.label();
    code.branch(Opcode::JumpIfSame, code.helper({.helper = helpers::count_barred}), *found->second.barred_steps, holds);
    code.move(found->second.at.index(), Operand::constant(code.terms().nothing()));
    code.place(holds);
  }
}

NamedCalls::NamedCalls(CodeBuilder& code, const Axiom& axiom, const Exprs& variables,
                       std::span<const Pattern* const> arguments) {
  if (!may_share(code)) return;
  CallFinder finder(code);
  finder.visit(axiom.condition);
  const std::size_t in_condition = finder.calls.size();
  finder.visit(axiom.rhs);
  if (finder.calls.empty()) return;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    name_variables(*arguments[i], variables, fmt::format(" {}", i), true);
  for (std::size_t i = 0; i < finder.calls.size(); ++i)
    calls_.push_back({substitute(finder.calls[i], names_), finder.calls[i], i < in_condition});
}

void NamedCalls::name_variables(const Pattern& pattern, const Exprs& variables, const std::string& place,
                                bool is_fixed) {
  budget::poll();
  for (std::size_t i = 0; i < pattern.args.size(); ++i) {
    name_variables(pattern.args[i], variables, fmt::format("{} {}.{}", place, index_of(pattern.symbol), i),
                   is_fixed && pattern.kind == Pattern::Kind::Free);
  }
  if (!pattern.is_variable()) return;
  const Expr& variable = variables[pattern.variable];
  const auto earlier = std::ranges::find(names_, variable, &Binding::variable);
  if (earlier == names_.end()) {
    names_.push_back({variable, Expr::variable(Name(place), universal_sort())});
    if (is_fixed) fixed_.push_back(variable);
  } else if (std::erase(fixed_, variable) > 0) {
    // A repeated variable is bound at whichever place is matched first.
    earlier->value = Expr::variable(Name(earlier->value.name().str() + " repeated"), universal_sort());
  }
}

CallCell NamedCalls::open(CodeBuilder& code, const Call& call) const { return empty_cell(code, call.written, fixed_); }

CallCells NamedCalls::cells_among(CodeBuilder& code, const HashMap<Expr, CallCell>& open) const {
  CallCells cells;
  for (const Call& call : calls_) {
    const auto found = open.find(call.name);
    if (found == open.end()) continue;
    CallCell cell = found->second;
    const auto guards = guards_of(code, call.written, fixed_);
    assert(guards.size() == cell.guards.size());
    for (std::size_t i = 0; i < guards.size(); ++i) cell.guards[i].variable = guards[i].variable;
    cells.in_condition.emplace(call.written, std::move(cell));
  }
  return cells;
}

}  // namespace doppio

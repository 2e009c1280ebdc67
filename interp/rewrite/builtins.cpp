#include "rewrite/builtins.h"

#include <cmath>
#include <numbers>

#include "rewrite/machine.h"
#include "rewrite/matcher.h"
#include "rewrite/text_builtins.h"
#include "term/collection.h"
#include "term/convert.h"
#include "term/number.h"
#include "term/rope.h"

namespace doppio {
namespace {

Term compute_float(Terms& terms, Builtin builtin, std::span<const Term> args) {
  if (!std::ranges::all_of(args, [](Term arg) { return arg.symbol() == SymbolId::Float; })) return {};
  const double x = args.empty() ? 0 : float_of(args.front());
  const double y = args.empty() ? 0 : float_of(args.back());
  const auto number = [&](double value) { return std::isfinite(value) ? make_float(terms, value) : Term(); };
  switch (builtin) {
    case Builtin::FloatAdd: return number(x + y);
    case Builtin::FloatMultiply: return number(x * y);
    case Builtin::FloatSubtract: return number(x - y);
    case Builtin::FloatDivide: return y == 0 ? Term() : number(x / y);
    case Builtin::FloatRemainder: return number(std::fmod(x, y));
    case Builtin::Exp: return number(std::exp(x));
    case Builtin::Log: return number(std::log(x));
    case Builtin::Sqrt: return number(std::sqrt(x));
    case Builtin::Abs: return number(std::fabs(x));
    case Builtin::Sin: return number(std::sin(x));
    case Builtin::Cos: return number(std::cos(x));
    case Builtin::Atan: return number(std::atan(x));
    case Builtin::Pi: return number(std::numbers::pi);
    case Builtin::FloatLess: return terms.boolean(x < y);
    case Builtin::FloatLessEqual: return terms.boolean(x <= y);
    case Builtin::FloatGreater: return terms.boolean(x > y);
    case Builtin::FloatGreaterEqual: return terms.boolean(x >= y);
    default: return terms.boolean(std::fabs(x - y) < float_of(args[1]));
  }
}

Builtin builtin_of(const Instruction& instruction) { return static_cast<Builtin>(instruction.b.term().as_index()); }

Term counted(Machine& machine, Term result) {
  machine.rewrites += static_cast<std::uint64_t>(static_cast<bool>(result));
  return result;
}

Term data_operation(Machine& machine, Term* frame, const Instruction& instruction) {
  const std::span<const Term> args(frame, machine.terms().signature().symbol(instruction.symbol).arity());
  if (std::ranges::any_of(args, &Term::is_suspended)) return {};
  return counted(machine, compute_builtin(machine.terms(), builtin_of(instruction), args));
}

Term connective(Machine& machine, Term* frame, const Instruction& instruction) {
  return machine.kernel.apply(builtin_of(instruction), frame[0], frame[1], frame + instruction.base);
}

Term comparison(Machine& machine, Term* frame, const Instruction& instruction) {
  return counted(machine, machine.terms().boolean(are_identical(machine, frame[0], frame[1]) !=
                                                  (builtin_of(instruction) == Builtin::NotIdentical)));
}

Term has_sort(Machine& machine, Term* frame, const Instruction& /*instruction*/) {
  if (frame[1].symbol() != SymbolId::SortName) return {};
  return counted(machine, machine.terms().boolean(
                              machine.terms().has_sort(frame[0], static_cast<SortId>(frame[1].arg(0).as_index()))));
}

// `:=` outside a condition, where there is nothing for it to bind.
Term matches(Machine& machine, Term* frame, const Instruction& /*instruction*/) {
  Terms& terms = machine.terms();
  Arena arena;
  Exprs variables;
  const Pattern pattern = make_pattern(terms, arena, to_expr(terms, frame[0]), variables);
  std::vector<Term> bindings(variables.size());
  return counted(machine, terms.boolean(Matcher(terms, bindings).match(pattern, frame[1], [] { return true; })));
}

Term similar(Machine& machine, Term* frame, const Instruction& /*instruction*/) {
  Terms& terms = machine.terms();
  return counted(machine, terms.boolean(to_expr(terms, frame[0]) == to_expr(terms, frame[1])));
}

Term search(Machine& machine, Term* frame, const Instruction& instruction) {
  if (!machine.search_handler) return {};
  ++machine.side_effects;
  return counted(machine, machine.search_handler->search(machine, instruction.symbol, frame, frame + instruction.base));
}

std::span<const Term> parts_of(Term term) {
  if (term.symbol() <= SymbolId::Formula) return {};
  if (term.layout() == Layout::Branch) return {term.slots() + 2, 2};
  return term.layout() == Layout::Leaf ? leaf_elements(term) : std::span<const Term>(term.slots(), term.arity());
}

// Whether the term could lose its top operator, if its unknown parts were the identity.
bool may_collapse(Machine& machine, Term term) {
  return machine.terms().identity(term.symbol()) && std::ranges::count_if(parts_of(term), [&](Term part) {
                                                      return machine.program().is_rigid(part.symbol());
                                                    }) < 2;
}

// Whether two terms differ whatever their unknown parts stand for.
bool surely_differ(Machine& machine, Term a, Term b) {
  if (a == b || a.is_suspended() || b.is_suspended()) return false;
  Program& program = machine.program();
  if (!program.is_rigid(a.symbol()) || !program.is_rigid(b.symbol())) return false;
  budget::poll();
  if (a.symbol() != b.symbol()) return !may_collapse(machine, a) && !may_collapse(machine, b);
  if (parts_of(a).empty()) return !machine.terms().equal(a, b);
  if (is_collection(a) || a.is_commutative())
    return !unknown_part(machine, a) && !unknown_part(machine, b) && !machine.terms().equal(a, b);
  for (std::size_t i = 0; i < a.arity(); ++i) {
    if (surely_differ(machine, a.arg(i), b.arg(i))) return true;
  }
  return false;
}

}  // namespace

Term unknown_part(Machine& machine, Term term) {
  if (term.is_suspended() || !machine.program().is_rigid(term.symbol())) return term;
  // Collections that are compared one after the other share most of their branches.
  const bool is_branch = !term.is_small() && term.layout() == Layout::Branch;
  if (is_branch && is_marked(term)) return {};
  budget::poll();
  for (const Term part : parts_of(term)) {
    if (const Term unknown = unknown_part(machine, part)) return unknown;
  }
  if (is_branch && machine.store.heap.holds(term)) mark(term);
  return {};
}

bool are_identical(Machine& machine, Term a, Term b) {
  if (machine.terms().equal(a, b)) return true;
  if (machine.wants_doubts() && !surely_differ(machine, a, b)) machine.doubt(Doubt::Kind::Comparison, a, b);
  return false;
}

Term compute_builtin(Terms& terms, Builtin builtin, std::span<const Term> args) {
  if (is_arithmetic(builtin)) return calculate(terms, builtin, args.front(), args.back());
  if (is_float_operation(builtin)) return compute_float(terms, builtin, args);
  return is_text_operation(builtin) ? compute_text(terms, builtin, args) : Term();
}

Helper builtin_helper(Builtin builtin) {
  if (is_connective(builtin)) return connective;
  if (builtin >= Builtin::Add && builtin != Builtin::NotFound) return data_operation;
  switch (builtin) {
    case Builtin::Identical:
    case Builtin::NotIdentical:
    case Builtin::BehaviourallyEqual: return comparison;
    case Builtin::HasSort: return has_sort;
    case Builtin::Match: return matches;
    case Builtin::Search: return search;
    case Builtin::Similar: return similar;
    default: return nullptr;
  }
}

}  // namespace doppio

#include "prove/citp/constructors.h"

#include <fmt/core.h>

#include "module/theory.h"
#include "prove/cover/gaps.h"

namespace doppio::citp {
namespace {

Expr with_wildcards(const Expr& pattern) {
  return replace_subterms(
      pattern, [](const Expr& part) { return part.is_variable() ? Expr::variable(Name("_"), part.sort()) : Expr(); });
}

Expr any_application(const Operator& op) {
  Exprs args;
  for (const Sort* sort : op.arguments) args.push_back(Expr::variable(Name(fmt::format(" _{}", args.size())), sort));
  return Expr::application(&op, std::move(args));
}

Caveat makes_nothing_new(const Operator& op, const Sort* sort) {
  return {Caveat::Kind::Trusted, fmt::format("{}, which is not marked `constr`, makes no further value of {}",
                                             quote(op.name.view()), sort->name.view())};
}

bool has_literals(const Sort* sort) { return sort->role != SortRole::None && sort->role != SortRole::Bool; }

}  // namespace

bool Constructors::leq(const Sort* lower, const Sort* upper) const {
  const SortOrder& sorts = module_->signature().sorts();
  return lower != universal_sort() && sorts.leq(sorts.id(lower), sorts.id(upper));
}

Axioms Constructors::equations(const Operator& op) const {
  Axioms found;
  for (const Axiom* axiom : module_->theory().axioms(module_->signature().symbol_of(&op))) {
    if (!axiom->is_transition()) found.push_back(*axiom);
  }
  return found;
}

Operators Constructors::marked(const Sort* sort) const {
  Operators found;
  const Signature& signature = module_->signature();
  for (const Operator* op : signature.operators()) {
    const auto repeats = [&](const Operator* other) {
      return signature.symbol_of(op) == signature.symbol_of(other) && op->arguments == other->arguments;
    };
    if (op->attributes.constr && leq(op->result, sort) && std::ranges::none_of(found, repeats)) found.push_back(op);
  }
  const std::vector<Name>& order = tools_.flags.constructor_order;
  std::ranges::stable_sort(found, {}, [&](const Operator* op) {
    return std::tuple(std::ranges::find(order, op->name) - order.begin(), op->arity(), op->builtin() == Builtin::False,
                      op->name.view());
  });
  return found;
}

bool Constructors::generates(const Operator& op) const {
  const Signature& signature = module_->signature();
  if (op.attributes.constr) return true;
  if (op.scratch || !op.result->tight || op.module != op.result->module || has_literals(op.result)) return false;
  const Symbol& symbol = signature.symbol(signature.symbol_of(&op));
  return symbol.builtin() == Builtin::None && !symbol.attributes.constr && equations(op).empty();
}

Operators Constructors::generators(const Sort* sort) const {
  Operators found;
  for (const Operator* op : module_->signature().operators()) {
    if (leq(op->result, sort) && generates(*op)) found.push_back(op);
  }
  return found;
}

Operators Constructors::forgotten(const Sort* sort) const {
  Operators found = marked(sort).empty() ? Operators() : generators(sort);
  std::erase_if(found, [](const Operator* op) { return op->attributes.constr; });
  return found;
}

Coverage Constructors::cover(const Sort* sort, const Exprs& patterns) const {
  std::vector<ValuePattern> usable;
  std::vector<const Sort*> sorts{sort};
  bool narrowed = false;  // A variable has a subsort of a loose sort, which may or may not hold more values.
  for (const Expr& pattern : patterns) {
    const bool computed = any_subterm(pattern, [&](const Expr& part) {
      if (!part.is_application()) return part.is_backquoted();
      if (!module_->signature().has(part.op()) || !Generators(*module_).is_constructor(part.op())) return true;
      for (std::size_t i = 0; i < part.args().size(); ++i) {
        const Sort* place = part.op()->arguments[i];
        if (part.arg(i).is_variable() && leq(place, part.arg(i).sort())) continue;
        add_unique(sorts, place);
        narrowed |= part.arg(i).is_variable() && !place->tight;
      }
      return false;
    });
    if (computed) continue;
    if (pattern.is_variable() && leq(sort, pattern.sort())) return {Coverage::Kind::Complete};
    usable.push_back({pattern});
  }
  if (sort->proper) return {};
  // An equation on a constructor, or a pattern that was set aside, may cover what seems to be missing.
  const bool exact = !narrowed && usable.size() == patterns.size() && std::ranges::all_of(sorts, [&](const Sort* each) {
    return std::ranges::all_of(generators(each), [&](const Operator* op) { return equations(*op).empty(); });
  });
  const Gaps gaps = find_gaps(tools_.engine, module_, Expr::variable(Name(" _"), sort), usable);
  if (!gaps.missing.empty() && exact && gaps.missing[0].distinct.empty())
    return {Coverage::Kind::Incomplete, {}, with_wildcards(gaps.missing[0].term)};
  if (!gaps.is_covered()) return {};
  if (const Operators others = forgotten(sort); exact && !others.empty())
    return {Coverage::Kind::Incomplete, {}, with_wildcards(any_application(*others[0]))};
  Coverage coverage{Coverage::Kind::Complete};
  for (const Sort* each : sorts) {
    append(coverage.caveats, judge_definitions(each));
    for (const Operator* op : forgotten(each)) add_unique(coverage.caveats, makes_nothing_new(*op, each));
  }
  return coverage;
}

// A module that protects a sort promises to add no values to it, and a loose constant stands for one that is there.
bool Constructors::may_add_values(const Operator& op, const Sort* sort) const {
  if (op.scratch || op.builtin() != Builtin::None || !leq(op.result, sort) || generates(op)) return false;
  if (op.result->role != SortRole::None || (op.arity() == 0 && !op.result->tight)) return false;
  if (Generators(*module_).is_constructor(&op)) return false;
  if (op.module == op.result->module) return !generators(op.result).empty() || op.result->tight;
  return std::ranges::any_of(module_->closure(), [&](const Module* owner) {
    return owner->name == op.module && owner->denotation == Denotation::Tight &&
           std::ranges::any_of(owner->imports(), [&](const Import& import) {
             return import.mode != ImportMode::Protecting &&
                    std::ranges::any_of(import.module->closure(),
                                        [&](const Module* each) { return each->name == op.result->module; });
           });
  });
}

bool Constructors::is_defined(const Operator& op) const {
  const Axioms all = equations(op);
  std::vector<ValuePattern> patterns;
  for (const Axiom& axiom : all) {
    Exprs conditions;
    for (const Axiom& other : all) {
      if (other.condition && other.lhs == axiom.lhs) conditions.push_back(other.condition);
    }
    if (!axiom.condition || Evaluator(tools_, module_, module_).surely(joined(*module_, Builtin::Or, conditions)))
      patterns.push_back({axiom.lhs});
  }
  return find_gaps(tools_.engine, module_, any_application(op), patterns).is_covered();
}

Caveats Constructors::judge_definitions(const Sort* sort) const {
  Caveats caveats;
  const std::span<const Operator* const> declared = module_->signature().operators();
  for (const Operator* op : Operators(declared.begin(), declared.end())) {
    if (may_add_values(*op, sort) && !is_defined(*op)) add_unique(caveats, makes_nothing_new(*op, sort));
  }
  return caveats;
}

Caveats Constructors::judge_marked(const Sort* sort) const {
  Caveats caveats = judge_definitions(sort);
  for (const Operator* op : forgotten(sort)) {
    caveats.push_back(
        {Caveat::Kind::Fault, fmt::format("{} makes values of {}, but has no case, as it is not marked `constr`",
                                          quote(op->name.view()), sort->name.view())});
  }
  const std::span<const Sort* const> declared = module_->signature().sorts().declared();
  for (const Sort* lower : declared) {
    if (!leq(lower, sort)) continue;
    const Generators others(*module_);
    const SortId id = module_->signature().sorts().id(lower);
    const bool unmarked = marked(lower).empty();
    // A tight subsort with no operators is empty.
    if (others.is_open(id) ? lower->tight && !has_literals(lower)
                           : std::ranges::none_of(module_->signature().operators(), [&](const Operator* op) {
                               return op->result == lower && !generates(*op) && others.is_constructor(op);
                             })) {
      continue;
    }
    const bool foreign = unmarked && (lower->module != sort->module || has_literals(lower));
    caveats.push_back(foreign
                          ? Caveat{Caveat::Kind::Fault, fmt::format("the values of {} are in {}, but have no case",
                                                                    lower->name.view(), sort->name.view())}
                          : Caveat{Caveat::Kind::Trusted, fmt::format("the constructors of {} make every value of {}",
                                                                      sort->name.view(), lower->name.view())});
  }
  return caveats;
}

}  // namespace doppio::citp

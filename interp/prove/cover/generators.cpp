#include "prove/cover/generators.h"

#include <fmt/core.h>

#include "module/theory.h"

namespace doppio {
namespace {

// An action's `S if not guard` computes nothing away, nor does idempotence or another law of a collection.
bool may_define(const Axiom* axiom) {
  const Expr& side = axiom->lhs;
  if (axiom->is_transition() || axiom->derived || (axiom->condition && axiom->rhs.is_variable())) return false;
  if (side.args().size() == 2 && side.arg(0) == side.arg(1)) return false;
  return !side.op()->attributes.assoc || !side.op()->identity;
}

// Whether an equation computes the symbol away on values. Laws such as `s(p(I)) = I` only relate constructors.
bool is_defined(const Module& module, SymbolId symbol) {
  const auto has_equations = [&](const Expr& part) {
    return part.is_application() && !part.op()->attributes.constr && part.op()->builtin() == Builtin::None &&
           std::ranges::any_of(module.theory().axioms(module.signature().symbol_of(part)), may_define);
  };
  return std::ranges::any_of(module.theory().axioms(symbol), [&](const Axiom* axiom) {
    return may_define(axiom) &&
           std::ranges::none_of(axiom->lhs.args(), [&](const Expr& arg) { return any_subterm(arg, has_equations); });
  });
}

}  // namespace

bool Generators::is_loose(const Sort* sort) const {
  if (sort->tight) return false;
  return std::ranges::any_of(module_.closure(), [&](const Module* owner) {
    return (owner->denotation == Denotation::Loose || owner->is_parameter || owner->base()) &&
           std::ranges::any_of(owner->own_sorts(), [&](const auto& own) { return own.get() == sort; });
  });
}

const std::vector<const Operator*>& Generators::own_constructors(SortId sort) const {
  if (const auto known = constructors_.find(sort); known != constructors_.end()) return *known->second;
  const Signature& signature = module_.signature();
  const Sort* declared = signature.sorts().sort(sort);
  std::vector<const Operator*> marked;
  std::vector<const Operator*> undefined;
  for (const Operator* op : signature.operators()) {
    if (signature.sorts().id(op->result) != sort) continue;
    const SymbolId id = signature.symbol_of(op);
    if (signature.symbol(id).attributes.constr) {
      marked.push_back(op);
    } else if (op->builtin() == Builtin::None && !op->scratch &&
               ((op->arity() > 0 && declared->hidden) || op->module == declared->module) && !is_defined(module_, id)) {
      undefined.push_back(op);
    }
  }
  if (marked.empty() && declared->role == SortRole::None && (!is_loose(declared) || declared->hidden))
    marked = std::move(undefined);
  // By custom a lone constant is a name, such as that of the intruder among the principals, and not the only value.
  // That does not go for a sort such as `Zero` or `Nil`, which is there to be one part of a larger sort.
  const auto is_part_of = [&](const Sort* larger) {
    return larger != declared && larger->module == declared->module &&
           signature.sorts().leq(sort, signature.sorts().id(larger));
  };
  if (marked.size() == 1 && marked[0]->arity() == 0 && (is_loose(declared) || largest_subsorts(sort).empty()) &&
      std::ranges::none_of(signature.sorts().declared(), is_part_of))
    marked.clear();
  return *(constructors_[sort] = std::make_unique<std::vector<const Operator*>>(std::move(marked)));
}

bool Generators::is_constructor(const Operator* op) const {
  const Signature& signature = module_.signature();
  if (signature.symbol(signature.symbol_of(op)).attributes.constr) return true;
  const SortId sort = signature.sorts().id(op->result);
  if (contains(own_constructors(sort), op)) return true;
  const Operator* collection = op->arity() == 0 ? collection_of(sort) : nullptr;
  const Expr identity = collection ? signature.symbol(signature.symbol_of(collection)).identity() : Expr();
  return identity && identity.op() == op;
}

bool Generators::is_arbitrary(const Expr& expr) const {
  if (!expr.is_application()) return expr.is_backquoted();
  const Operator* op = expr.op();
  return op->arity() == 0 && op->builtin() == Builtin::None && !op->attributes.constr &&
         (op->scratch || (op->module != op->result->module && !is_constructor(op)));
}

std::vector<SortId> Generators::largest_subsorts(SortId sort) const {
  const SortOrder& sorts = module_.signature().sorts();
  std::vector<SortId> below;
  for (const Sort* declared : sorts.declared()) {
    if (sorts.id(declared) != sort && sorts.leq(sorts.id(declared), sort)) add_unique(below, sorts.id(declared));
  }
  std::vector<SortId> largest;
  std::ranges::copy_if(below, std::back_inserter(largest), [&](SortId lower) {
    return std::ranges::none_of(below, [&](SortId upper) { return upper != lower && sorts.leq(lower, upper); });
  });
  return largest;
}

bool Generators::is_open(SortId sort) const {
  const SortOrder& sorts = module_.signature().sorts();
  const Sort* declared = sorts.sort(sort);
  if (sorts.is_error(sort) || (declared->role != SortRole::None && declared->role != SortRole::Bool)) return true;
  return own_constructors(sort).empty() && (is_loose(declared) || largest_subsorts(sort).empty());
}

bool Generators::is_finite(SortId sort) const {
  std::vector<SortId> path;
  return is_finite(sort, path);
}

bool Generators::is_finite(SortId sort, std::vector<SortId>& path) const {
  if (is_open(sort) || contains(path, sort)) return false;
  path.push_back(sort);
  std::vector<SortId> parts = largest_subsorts(sort);
  for (const Operator* op : own_constructors(sort)) {
    for (const Sort* argument : op->arguments) add_unique(parts, module_.signature().sorts().id(argument));
  }
  const bool finite = std::ranges::all_of(parts, [&](SortId part) { return is_finite(part, path); });
  path.pop_back();
  return finite;
}

const Operator* Generators::collection_of(SortId sort) const {
  const Signature& signature = module_.signature();
  const Operator* found = nullptr;
  for (const Operator* op : own_constructors(sort)) {
    if (!signature.symbol(signature.symbol_of(op)).is_assoc()) continue;
    if (found && signature.symbol_of(found) != signature.symbol_of(op)) return nullptr;
    found = op;
  }
  return found;
}

Expr Generators::new_variable(const Sort* sort) { return Expr::variable(Name(fmt::format(" {}", ++variables_)), sort); }

// The cases of `sort` that are neither built by `collection` nor its identity.
void Generators::add_elements(SortId sort, const Operator* collection, std::vector<SortId>& seen, Exprs& elements) {
  const Signature& signature = module_.signature();
  const SortOrder& sorts = signature.sorts();
  const Symbol* joiner = collection ? &signature.symbol(signature.symbol_of(collection)) : nullptr;
  const Expr identity = joiner ? joiner->identity() : Expr();
  for (const Operator* op : own_constructors(sort)) {
    if (joiner == &signature.symbol(signature.symbol_of(op)) || (identity && identity.op() == op)) continue;
    Exprs args;
    for (const Sort* argument : op->arguments) args.push_back(new_variable(argument));
    elements.push_back(Expr::application(op, std::move(args)));
  }
  for (const SortId lower : largest_subsorts(sort)) {
    if (contains(seen, lower)) continue;
    seen.push_back(lower);
    const bool holds_collections =
        joiner && !is_open(lower) &&
        ((identity && sorts.leq(signature.sort_of(identity), lower)) ||
         std::ranges::any_of(joiner->ranks, [&](const Rank& rank) { return sorts.leq(rank.result, lower); }));
    if (holds_collections) {
      add_elements(lower, collection, seen, elements);
    } else {
      elements.push_back(new_variable(sorts.sort(lower)));
    }
  }
}

Exprs Generators::cases(SortId sort, End end) {
  const Signature& signature = module_.signature();
  const SortOrder& sorts = signature.sorts();
  if (is_open(sort)) {
    const SortRole role = sorts.sort(sort)->role;
    if (role != SortRole::Nat && role != SortRole::Int) return {};
    const SortId rest = sorts.with_role(role == SortRole::Nat ? SortRole::Positive : SortRole::Negative);
    return {Expr::literal(LiteralKind::Integer, "0"), new_variable(sorts.sort(rest))};
  }
  const Operator* collection = collection_of(sort);
  Exprs elements;
  std::vector<SortId> seen;
  add_elements(sort, collection, seen, elements);
  if (!collection) return elements;
  const Expr identity = signature.symbol(signature.symbol_of(collection)).identity();
  Exprs cases = identity ? Exprs() : elements;
  if (identity && sorts.leq(signature.sort_of(identity), sort)) cases.push_back(identity);
  const Sort* rest = sorts.sort(identity ? sorts.join(sort, signature.sort_of(identity)) : sort);
  for (const Expr& element : elements) {
    Exprs args{element, new_variable(rest)};
    if (end == End::Back) std::swap(args[0], args[1]);
    cases.push_back(Expr::application(collection, std::move(args)));
  }
  return cases;
}

}  // namespace doppio

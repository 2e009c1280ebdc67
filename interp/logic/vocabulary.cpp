#include "logic/vocabulary.h"

#include <cassert>

#include "logic/equality.h"
#include "module/theory.h"

namespace doppio::logic {
namespace {

bool is_rewrite_rule(const Axiom* axiom) { return axiom->executable && !axiom->is_transition(); }

// Whether some way from `importer` to `imported` has an import that allows new values.
bool may_extend(const Module& importer, const Module* imported, HashSet<const Module*>& seen) {
  return seen.insert(&importer).second && std::ranges::any_of(importer.imports(), [&](const Import& import) {
           return import.module->includes(imported) &&
                  (import.mode != ImportMode::Protecting || may_extend(*import.module, imported, seen));
         });
}

}  // namespace

Vocabulary::Vocabulary(const Module& module)
    : module_(module), signature_(module.signature()), facts_(signature_.symbol_count()) {
  HashSet<SortId> marked_kinds;
  for (const Module* part : module.closure()) {
    for (const auto& sort : part->own_sorts()) sort_owners_.emplace(sort.get(), part);
    for (const auto& op : part->own_operators()) {
      operator_owners_.emplace(op.get(), part);
      if (op->attributes.constr) marked_kinds.insert(sorts().kind(sorts().id(op->result)));
    }
  }
  for (std::size_t index = 0; index < sorts().size(); ++index) {
    const Module* home = owner(static_cast<SortId>(index));
    tight_.push_back(home && !home->is_parameter && !home->base() && home->denotation != Denotation::Loose &&
                     !sorts().is_hidden(static_cast<SortId>(index)));
  }
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < facts_.size(); ++index) {
    const SymbolId symbol = declared_.emplace_back(static_cast<SymbolId>(index));
    facts_[index].is_rewritten = std::ranges::any_of(module.theory().axioms(symbol), [&](const Axiom* axiom) {
      return is_rewrite_rule(axiom) && !is_assumption(*axiom);
    });
  }
  const std::vector<const Axiom*> axioms = module.all_axioms();
  for (const Axiom* axiom : axioms) note_left_side(*axiom);
  // What only the laws of an algebra take apart, as `inv(X) * X = e` does, is no data.
  for (const Axiom* axiom : axioms) {
    if (!axiom->executable || !axiom->lhs.is_application() || !is_pattern(axiom->lhs) || is_assumption(*axiom))
      continue;
    if (!axiom->is_transition() && is_algebraic(signature_.symbol_of(axiom->lhs))) continue;
    // What an importer says of a tight operator on its own loose calls is a fact about those calls, not a new case.
    const Symbol& head = signature_.symbol(signature_.symbol_of(axiom->lhs));
    const Module& home = owner(head.op);
    const bool is_about_import =
        !axiom->is_transition() && head.builtin() == Builtin::None && home.denotation == Denotation::Tight;
    // An operator with equations that is compared with any value at all is partial, and its calls are no data.
    const bool compares =
        head.builtin() == Builtin::Equals && std::ranges::any_of(axiom->lhs.args(), &Expr::is_variable);
    any_subterm(axiom->lhs, [&](const Expr& part) {
      if (compares && part.is_application() && contains(axiom->lhs.args(), part) &&
          facts(signature_.symbol_of(part)).is_rewritten)
        return false;
      if (!part.is_application() || (is_about_import && !part.args().empty() && !home.includes(&owner(part.op()))))
        return false;
      if (axiom->is_transition() || !part.is(axiom->lhs))
        facts_[index_of(signature_.symbol_of(part))].is_taken_apart = true;
      return false;
    });
  }
  for (const SymbolId symbol : declared_) {
    const Expr identity = signature_.symbol(symbol).identity();
    if (identity && identity.is_application() && !is_algebraic(symbol))
      facts_[index_of(signature_.symbol_of(identity))].is_identity = true;
  }
  for (const SymbolId symbol : declared_) classify(symbol, marked_kinds);
  loosen_identified_kinds();
}

const Module* Vocabulary::owner(SortId sort) const {
  const auto found = sort_owners_.find(sorts().sort(sort));
  return found == sort_owners_.end() ? nullptr : found->second;
}

bool Vocabulary::is_loose(SymbolId symbol) const {
  if (role(symbol) != OpRole::Defined) return role(symbol) == OpRole::Unknown;
  return owner(signature_.symbol(symbol).op).denotation != Denotation::Tight;
}

bool Vocabulary::is_definition_of_constant(const Axiom& axiom) const {
  if (!axiom.lhs.is_application() || !axiom.lhs.args().empty() || axiom.condition) return false;
  return std::ranges::count_if(module_.theory().axioms(signature_.symbol_of(axiom.lhs)), is_rewrite_rule) == 1 &&
         sorts().leq(signature_.sort_of(axiom.rhs), signature_.sort_of(axiom.lhs)) && !occurs_in(axiom.lhs, axiom.rhs);
}

bool Vocabulary::is_assumption(const Axiom& axiom) const {
  const auto is_arbitrary = [&](const Expr& part) {
    if (!part.is_application()) return part.is_backquoted();
    const Symbol& symbol = signature_.symbol(signature_.symbol_of(part));
    return part.args().empty() && symbol.op->scratch && !symbol.attributes.constr;
  };
  return any_subterm(axiom.lhs, is_arbitrary) && !is_definition_of_constant(axiom);
}

// Not if it has a built-in call inside, or a call that only a model can give one of a sort's listed values.
bool Vocabulary::is_pattern(const Expr& lhs) const {
  return !any_subterm(lhs, [&](const Expr& part) {
    if (part.is(lhs) || !part.is_application() || part.args().empty()) return false;
    const SymbolId id = signature_.symbol_of(part);
    const Symbol& symbol = signature_.symbol(id);
    if (symbol.attributes.constr && symbol.builtin() == Builtin::None) return false;
    const SortId result = symbol.top().result;
    return symbol.builtin() != Builtin::None || is_builtin(result) ||
           (is_tight(result) && !facts(id).is_rewritten && owner(symbol.op).denotation == Denotation::Loose);
  });
}

void Vocabulary::note_left_side(const Axiom& axiom) {
  if (!axiom.executable || !axiom.lhs.is_application() || is_assumption(axiom)) return;
  const SymbolId head = signature_.symbol_of(axiom.lhs);
  const Exprs& args = axiom.lhs.args();
  facts_[index_of(head)].has_catch_all |= axiom.otherwise || (std::ranges::all_of(args, &Expr::is_variable) &&
                                                              variables_of(axiom.lhs).size() == args.size());
  const SortId result = signature_.sort_of(axiom.lhs);
  // `eq (a = b) = true` rewrites neither constant, so patterns still tell them apart.
  const bool equates = has_head(signature_, axiom.lhs, Builtin::Equals) && axiom.lhs.is_ground() &&
                       has_builtin_head(axiom.rhs, Builtin::True);
  // A module that has no equation for its own operator, like a bare `_\in_`, leaves the cases to its importers.
  const Module& home = owner(axiom.lhs.op());
  const bool is_only_declared = signature_.symbol(head).builtin() == Builtin::None &&
                                std::ranges::none_of(home.own_axioms(), [&](const auto& own) {
                                  return own->lhs.is_application() && signature_.symbol_of(own->lhs) == head;
                                });
  any_subterm(axiom.lhs, [&](const Expr& part) {
    if (!part.is_application()) return false;
    Facts& inner = facts_[index_of(signature_.symbol_of(part))];
    inner.is_observed |= axiom.is_transition() || !sorts().same_kind(signature_.sort_of(part), result);
    inner.is_listed |= !part.is(axiom.lhs) && (axiom.is_transition() || equates || &owner(part.op()) == &home ||
                                               (!part.args().empty() && is_only_declared && contains(args, part)));
    inner.is_nested |= !part.is(axiom.lhs) && signature_.symbol_of(part) == head;
    return false;
  });
}

// An operation of a loose algebra, such as that of a group. Its equations are laws, not cases.
bool Vocabulary::is_algebraic(SymbolId id) const {
  const Symbol& symbol = signature_.symbol(id);
  const SortId result = symbol.top().result;
  return symbol.builtin() == Builtin::None && !symbol.attributes.constr && !is_tight(result) && !is_builtin(result) &&
         !sorts().is_hidden(result) && (symbol.attributes.assoc || facts(id).is_nested) && !facts(id).is_observed &&
         !facts(id).has_catch_all && owner(symbol.op).denotation != Denotation::Tight;
}

void Vocabulary::classify(SymbolId id, const HashSet<SortId>& marked_kinds) {
  const Symbol& symbol = signature_.symbol(id);
  Facts& facts = facts_[index_of(id)];
  if (symbol.builtin() != Builtin::None) return;
  const SortId result = symbol.top().result;
  const Module& home = owner(symbol.op);
  const bool is_in_tight_module = home.denotation == Denotation::Tight && !home.is_parameter;
  const bool is_in_plain_module = home.denotation == Denotation::Unspecified && !home.is_parameter && !home.base();
  const bool values_are_unlisted = !marked_kinds.contains(sorts().kind(result)) && !sorts().sort(result)->tight;
  // A constant that only rules rewrite, as in `trans coin => heads`, stands in states until one of them fires.
  const bool is_choice = symbol.arity() == 0 && !facts.is_rewritten && !home.base() && is_tight(result) &&
                         !is_builtin(result) && std::ranges::any_of(module_.theory().axioms(id), &Axiom::is_transition);
  if (symbol.attributes.constr || is_choice) {
    facts.role = OpRole::Constructor;
  } else if (is_algebraic(id)) {
    facts.role = OpRole::Unknown;
  } else if (facts.is_rewritten) {
    facts.role = OpRole::Defined;
    if (symbol.arity() > 0 && !is_builtin(result) && (facts.is_taken_apart || symbol.attributes.assoc))
      suspects_.push_back(id);
  } else if (is_builtin(result)) {
    facts.role = is_in_tight_module && symbol.arity() > 0 ? OpRole::Defined : OpRole::Unknown;
  } else if (is_in_tight_module || (facts.is_identity && &home == owner(result)) ||
             (is_in_plain_module && &home == owner(result) && !marked_kinds.contains(sorts().kind(result))) ||
             (is_in_plain_module && is_tight(result) && facts.is_listed && !values_are_unlisted) ||
             (symbol.arity() > 0 && facts.is_taken_apart && (!is_tight(result) || is_in_plain_module))) {
    facts.role = OpRole::Constructor;
  } else {
    facts.role = OpRole::Unknown;
  }
  if (facts.is_rewritten || facts.role == OpRole::Constructor || home.base() || !is_tight(result)) return;
  HashSet<const Module*> seen;
  const bool is_unprotected = may_extend(home, owner(result), seen);
  const bool waits_for_rule = std::ranges::any_of(module_.theory().axioms(id), &Axiom::is_transition);
  facts.is_addition = is_builtin(result)
                          ? symbol.arity() == 0 && (is_in_tight_module || is_unprotected || waits_for_rule)
                          : is_in_plain_module || is_unprotected;
}

// An equation that does not rewrite may still make constructor terms equal.
void Vocabulary::loosen_identified_kinds() {
  const auto is_data = [&](const Expr& side) {
    return side.is_variable() || (side.is_application() && is_constructor(signature_.symbol_of(side)));
  };
  for (const Axiom* axiom : module_.all_axioms()) {
    if (axiom->is_transition() || axiom->executable || axiom->from_prelude || is_assumption(*axiom)) continue;
    const bool is_equality =
        has_head(signature_, axiom->lhs, Builtin::Equals) || has_head(signature_, axiom->lhs, Builtin::Identical);
    if (is_equality && implies_identity(module_, *axiom)) continue;
    const Expr& side = is_equality ? axiom->lhs.arg(0) : axiom->lhs;
    if (!is_data(side) || !is_data(is_equality ? axiom->lhs.arg(1) : axiom->rhs)) continue;
    for (std::size_t index = 0; index < sorts().size(); ++index) {
      if (sorts().kind(static_cast<SortId>(index)) == sorts().kind(signature_.sort_of(side))) tight_[index] = false;
    }
  }
}

void Vocabulary::convict(SymbolId suspect) {
  assert(contains(suspects_, suspect));
  facts_[index_of(suspect)].role = OpRole::Constructor;
}

}  // namespace doppio::logic

// What has been proved in a session, and in which modules it may be used.
#include <fmt/core.h>

#include "prove/solver/specification.h"
#include "prove/verify.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

bool mentions_any(const Expr& expr, const HashSet<SymbolId>& symbols, const Signature& signature) {
  return any_subterm(
      expr, [&](const Expr& part) { return part.is_application() && symbols.contains(signature.symbol_of(part)); });
}

// Whether `added`, operators of `importer` that give sorts of `original`, may give values that a proof in `original`
// did not have to consider. The solver decides it, as it decides which cases a proof needs.
bool adds_values(const ModulePtr& original, const ModulePtr& importer, const std::vector<const Operator*>& added) {
  Engine engine;
  symbolic::Specification after(importer, engine);
  std::vector<const Sort*> opened;
  for (const Operator* op : added) {
    const SymbolId symbol = after.terms().signature().symbol_of(op);
    const SortId result = after.sorts().id(op->result);
    if (after.is_constructor(symbol) && after.is_closed(result)) return true;
    if (!after.is_generated(result) && !after.is_complete(symbol)) add_unique(opened, op->result);
  }
  // An open module may have changed since the proof, so it does not tell what the proof relied on.
  if (opened.empty() || original->base()) return !opened.empty();
  symbolic::Specification before(original, engine);
  const bool was_generated =
      std::ranges::any_of(opened, [&](const Sort* sort) { return before.is_generated(before.sorts().id(sort)); });
  after.activate();
  return was_generated;
}

}  // namespace

Knowledge::Entry& Knowledge::add(std::string name, const ModulePtr& module, std::shared_ptr<const Verification> proof) {
  const std::span<const Operator* const> operators = module->signature().operators();
  return entries_.emplace_back(
      Entry{std::move(name), module, module->all_axioms(), {operators.begin(), operators.end()}, std::move(proof)});
}

void Knowledge::add_lemma(const ModulePtr& module, const Expr& formula, std::shared_ptr<const Verification> proof) {
  const auto count = std::ranges::count(entries_, nullptr, &Entry::predicate);
  add(fmt::format("lemma {}", count + 1), module, std::move(proof)).formula = formula;
}

void Knowledge::add_invariant(const ModulePtr& module, const System& system, const Operator* predicate,
                              std::shared_ptr<const Verification> proof) {
  Entry& entry = add(predicate->name.str(), module, std::move(proof));
  entry.predicate = predicate;
  entry.system = system;
}

bool Knowledge::carries_over(const Entry& entry, const ModulePtr& module) {
  if (!module->includes(entry.module.get())) return false;
  const Signature& signature = module->signature();
  const SortOrder& sorts = signature.sorts();
  HashSet<SortId> old_sorts;
  for (const Sort* sort : entry.module->visible_sorts()) old_sorts.insert(sorts.id(sort));
  HashSet<SymbolId> old_symbols;
  for (const Operator* op : entry.operators) old_symbols.insert(signature.symbol_of(op));
  HashSet<SymbolId> defined;
  HashSet<SymbolId> constants;
  for (const Operator* op : signature.operators()) {
    if (op->scratch && op->arity() == 0 && !op->attributes.constr) constants.insert(signature.symbol_of(op));
  }
  for (const Axiom* axiom : module->all_axioms()) {
    if (axiom->from_prelude || !axiom->lhs.is_application() || contains(entry.axioms, axiom)) continue;
    if (axiom->is_transition() && entry.predicate) return false;
    if (axiom->is_transition()) continue;
    defined.insert(signature.symbol_of(axiom->lhs));
    // An assumption about an arbitrary constant only narrows the models down.
    const bool is_assumption = axiom->lhs.is_ground() && mentions_any(axiom->lhs, constants, signature);
    const bool is_about_new_sort = std::ranges::any_of(axiom->lhs.args(), [&](const Expr& arg) {
      return std::ranges::none_of(old_sorts, [&](SortId old) { return sorts.leq(old, signature.sort_of(arg)); }) &&
             !old_sorts.contains(signature.sort_of(arg));
    });
    if (old_symbols.contains(signature.symbol_of(axiom->lhs)) && !is_assumption && !is_about_new_sort) return false;
  }
  std::vector<const Operator*> added;
  for (const Module* part : module->closure()) {
    if (part->from_prelude) continue;
    const bool is_new = !entry.module->includes(part) || part->base();
    for (const Subsort& subsort : part->own_subsorts()) {
      if (is_new && old_sorts.contains(sorts.id(subsort.upper))) return false;
    }
    for (const auto& op : part->own_operators()) {
      const SortId result = sorts.id(op->result);
      if (contains(entry.operators, op.get()) || !old_sorts.contains(result) || op->result->role != SortRole::None)
        continue;
      const bool is_action = entry.predicate && entry.system.style == System::Style::Observational &&
                             op->result == entry.system.state && op->arity() > 0;
      const bool extends = std::ranges::any_of(
          part->imports(), [](const Import& import) { return import.mode != ImportMode::Protecting; });
      const bool may_add_values =
          (part->denotation == Denotation::Tight || extends) && !defined.contains(signature.symbol_of(op.get()));
      if (op->attributes.constr || is_action || may_add_values) return false;
      if (!part->base()) added.push_back(op.get());
    }
  }
  return added.empty() || !adds_values(entry.module, module, added);
}

std::vector<Hypothesis> Knowledge::lemmas(const ModulePtr& module) const {
  std::vector<Hypothesis> found;
  for (const Entry& entry : entries_) {
    if (entry.formula && carries_over(entry, module))
      found.push_back({entry.name, entry.formula, variables_of(entry.formula), true});
  }
  return found;
}

std::vector<const Operator*> Knowledge::invariants(const ModulePtr& module, const System& system) const {
  std::vector<const Operator*> found;
  for (const Entry& entry : entries_) {
    if (entry.predicate && entry.system.initial_predicate == system.initial_predicate &&
        entry.system.initial_state == system.initial_state && carries_over(entry, module)) {
      add_unique(found, entry.predicate);
    }
  }
  return found;
}

std::vector<std::shared_ptr<const Verification>> Knowledge::proofs_of(const ModulePtr& module,
                                                                      std::string_view name) const {
  std::vector<std::shared_ptr<const Verification>> found;
  for (const Entry& entry : entries_) {
    if (entry.name == name && carries_over(entry, module)) found.push_back(entry.proof);
  }
  return found;
}

std::vector<std::string> Knowledge::trusted_by(const ModulePtr& module, std::string_view name) const {
  std::vector<std::string> found;
  for (const std::shared_ptr<const Verification>& proof : proofs_of(module, name)) {
    for (const std::string& what : proof->trusted) add_unique(found, what);
  }
  return found;
}

}  // namespace doppio

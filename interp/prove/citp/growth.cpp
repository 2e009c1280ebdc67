#include "prove/citp/growth.h"

#include <fmt/core.h>

#include "prove/citp/constructors.h"

namespace doppio::citp {
namespace {

class Growth {
 public:
  Growth(const Tools& tools, const ModulePtr& module, const Declarations& known)
      : module_(*module), known_(known), constructors_(tools, module) {
    for (const Operator* op : known.operators) symbols_.insert(module_.signature().symbol_of(op));
  }

  [[nodiscard]] bool widens(const Subsort& subsort) const {
    return known_.sorts.contains(subsort.upper) && std::ranges::none_of(known_.subsorts, [&](const Subsort& old) {
             return old.lower == subsort.lower && old.upper == subsort.upper;
           });
  }

  [[nodiscard]] bool adds_laws(const Operator& op) const {
    const Attributes& laws = op.attributes;
    return (laws.assoc || laws.comm || laws.idem || op.identity) && is_known(op) &&
           std::ranges::all_of(op.arguments, [&](const Sort* sort) { return holds_known_values(sort); });
  }

  [[nodiscard]] bool adds_values(const Module& owner, const Operator& op) const {
    if (!known_.sorts.contains(op.result)) return false;
    if (op.attributes.constr) return true;
    // Nothing is proved by cases on a sort whose values are not listed.
    if (op.scratch || op.result->role != SortRole::None ||
        (!op.result->tight && constructors_.marked(op.result).empty()))
      return false;
    if (extends(owner, op.result)) return !constructors_.is_defined(op);
    return owner.denotation == Denotation::Tight && constructors_.equations(op).empty();
  }

  // An equation on an arbitrary constant only narrows the models down, and one that cannot run changes no result.
  [[nodiscard]] bool overrides(const Axiom& axiom) const {
    if (!axiom.lhs.is_application() || !is_known(*axiom.lhs.op()) || has_arbitrary_constant(axiom.lhs)) return false;
    if (!axiom.executable && !constructors_.generates(*axiom.lhs.op())) return false;
    const Signature& signature = module_.signature();
    return std::ranges::all_of(axiom.lhs.args(), [&](const Expr& arg) {
      return holds_known_values(signature.sorts().sort(signature.sort_of(arg)));
    });
  }

 private:
  [[nodiscard]] bool is_known(const Operator& op) const {
    return symbols_.contains(module_.signature().symbol_of(&op));
  }

  [[nodiscard]] bool holds_known_values(const Sort* sort) const {
    const SortOrder& sorts = module_.signature().sorts();
    return sort == universal_sort() ||
           std::ranges::any_of(known_.sorts, [&](const Sort* old) { return sorts.leq(sorts.id(old), sorts.id(sort)); });
  }

  // Whether `owner` makes no promise to leave the values of the sort as they are.
  static bool extends(const Module& owner, const Sort* sort) {
    const auto leads_to_sort = [&](const Import& import) { return contains(import.module->visible_sorts(), sort); };
    return std::ranges::any_of(owner.imports(), [&](const Import& import) {
      return import.mode != ImportMode::Protecting && leads_to_sort(import);
    });
  }

  const Module& module_;
  const Declarations& known_;
  Constructors constructors_;
  HashSet<SymbolId> symbols_;
};

}  // namespace

void Declarations::add(const Module& module) {
  for (const Module* part : module.closure()) {
    for (const auto& axiom : part->own_axioms()) axioms.insert(axiom.get());
    for (const auto& op : part->own_operators()) operators.insert(op.get());
    for (const auto& sort : part->own_sorts()) sorts.insert(sort.get());
    subsorts.insert(subsorts.end(), part->own_subsorts().begin(), part->own_subsorts().end());
  }
}

std::vector<std::string> growth(const Tools& tools, const ModulePtr& module, const Declarations& known,
                                const Declarations& consequences) {
  const Growth test(tools, module, known);
  std::vector<std::string> found;
  for (const Module* part : module->closure()) {
    if (part->from_prelude) continue;
    for (const Subsort& subsort : part->own_subsorts()) {
      if (test.widens(subsort))
        found.push_back(fmt::format("the new subsort {} < {}", subsort.lower->name.view(), subsort.upper->name.view()));
    }
    for (const auto& op : part->own_operators()) {
      if (known.operators.contains(op.get()) || consequences.operators.contains(op.get())) continue;
      const std::string name = quote(op->name.view());
      if (test.adds_laws(*op)) {
        found.push_back("the new attributes of " + name);
      } else if (test.adds_values(*part, *op)) {
        found.push_back((op->attributes.constr ? "the new constructor " : "the values of the new operator ") + name);
      }
    }
    for (const auto& axiom : part->own_axioms()) {
      if (!known.axioms.contains(axiom.get()) && !consequences.axioms.contains(axiom.get()) && test.overrides(*axiom))
        found.push_back("the new axiom " + quoted(*module, *axiom));
    }
  }
  return found;
}

}  // namespace doppio::citp

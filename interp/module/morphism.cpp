#include "module/morphism.h"

#include "support/budget.h"

namespace doppio {

const Sort* Morphism::image(const Sort* sort) const {
  if (sort->proper) return image(sort->proper)->error_sort();
  const auto found = sorts_.find(sort);
  return found == sorts_.end() ? sort : found->second;
}

Expr Morphism::translate(const Expr& expr) const {
  if (!expr) return expr;
  if (expr.is_literal()) return expr.sort() ? Expr::sort_name(image(expr.sort())) : expr;
  if (!expr.is_application()) return Expr::variable(expr.name(), image(expr.sort()));
  budget::poll();
  Exprs args;
  args.reserve(expr.args().size());
  for (const Expr& arg : expr.args()) args.push_back(translate(arg));
  const auto found = operators_.find(expr.op());
  if (found == operators_.end()) return expr.with_args(std::move(args));
  const Image& target = found->second;
  if (target.op) return Expr::application(target.op, std::move(args));
  Substitution actuals;
  for (std::size_t i = 0; i < args.size(); ++i) actuals.push_back({target.parameters[i], args[i]});
  return substitute(target.body, actuals);
}

bool Morphism::declares_mapped(const Module& module) const {
  return std::ranges::any_of(module.own_sorts(), [&](const auto& sort) { return maps(sort.get()); }) ||
         std::ranges::any_of(module.own_operators(), [&](const auto& op) { return maps(op.get()); });
}

bool Morphism::declares_renamed(const Module& module) const {
  return std::ranges::any_of(module.own_sorts(), [&](const auto& sort) { return sort_names_.contains(sort.get()); }) ||
         std::ranges::any_of(module.own_operators(), [&](const auto& op) { return forms_.contains(op.get()); });
}

ModulePtr Morphism::transform(const ModulePtr& module) {
  if (const auto known = done_.find(module.get()); known != done_.end()) return known->second;
  budget::poll();
  bool affected = actuals_.contains(module.get()) || separated_.contains(module.get()) || declares_mapped(*module) ||
                  declares_renamed(*module);
  for (const Import& import : module->imports()) affected |= transform(import.module) != import.module;
  ModulePtr result = affected ? copy(*module, module->name, module->title) : module;
  done_.emplace(module.get(), result);
  return result;
}

void Morphism::copy_signature(const Module& from, Module& to) {
  for (const auto& original : from.own_sorts()) {
    if (maps(original.get())) continue;
    const auto renamed = sort_names_.find(original.get());
    const Name name = renamed == sort_names_.end() ? original->name : renamed->second;
    map(original.get(), to.add_sort({name, to.name, original->span, original->role, original->hidden, original->tight,
                                     nullptr, nullptr, to.title == from.title ? original->instance : Name(to.title)}));
  }
  for (const Subsort& edge : from.own_subsorts()) to.add_subsort({image(edge.lower), image(edge.upper), edge.span});
  std::vector<Operator*> added;
  for (const auto& original : from.own_operators()) {
    if (maps(original.get())) continue;
    Operator op = *original;
    if (const auto renamed = forms_.find(original.get()); renamed != forms_.end()) {
      const bool was_mixfix = op.is_mixfix();
      op.set_form(renamed->second);
      if (!was_mixfix) op.attributes.precedence.reset();
    }
    for (const Sort*& argument : op.arguments) argument = image(argument);
    op.result = image(op.result);
    op.module = to.name;
    added.push_back(to.add_operator(std::move(op)));
    map(original.get(), Image{added.back()});
  }
  for (Operator* op : added) op->identity = translate(op->identity);
}

ModulePtr Morphism::copy(const Module& module, Name name, std::string title) {
  auto result = std::make_shared<Module>(name, std::move(title), module.denotation, module.span);
  const auto actual = actuals_.find(&module);
  const bool replaced = actual != actuals_.end();
  // The axioms of a theory say what an actual parameter should satisfy; they are not rules of the instance.
  const bool keeps_axioms = !replaced && !declares_mapped(module);
  result->is_parameter = module.is_parameter && !replaced;
  result->from_prelude = module.from_prelude;
  if (replaced) result->add_import({actual->second});
  for (const Import& import : module.imports())
    result->add_import({transform(import.module), import.mode, import.alias});
  copy_signature(module, *result);
  if (module.declared_principal_sort) result->declared_principal_sort = image(module.declared_principal_sort);
  if (!keeps_axioms) return result;
  std::vector<Axiom> axioms;
  for (const auto& axiom : module.own_axioms())
    axioms.push_back(axiom->transformed([&](const Expr& part) { return translate(part); }));
  result->add_axioms(std::move(axioms));
  for (const Macro& macro : module.own_macros())
    result->add_macro({translate(macro.pattern), translate(macro.replacement)});
  for (const Expr& variable : module.own_variables()) result->add_variable(translate(variable));
  return result;
}

}  // namespace doppio

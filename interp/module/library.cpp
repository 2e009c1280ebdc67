#include "module/library.h"

#include <fmt/format.h>

#include "module/builder.h"
#include "module/hidden.h"
#include "module/view.h"
#include "support/budget.h"
#include "syntax/declaration_reader.h"

namespace doppio {
namespace {

template <class Kind>
void for_each_declaration(const ModuleDecl& decl, const auto& visit) {
  for (const Declaration& declaration : decl.declarations) {
    if (const Kind* found = std::get_if<Kind>(&declaration)) visit(*found);
  }
}

const Module* parameter_for(const Module& generic, const ActualParameter& actual, std::size_t position) {
  const std::vector<const Module*> open = generic.parameters();
  if (!actual.parameter) {
    if (position < open.size()) return open[position];
    throw Error(actual.target.span,
                fmt::format("{} has {} parameter{}", generic.title, open.size(), open.size() == 1 ? "" : "s"));
  }
  const std::string_view name = actual.parameter->view().substr(0, actual.parameter->view().find('.'));
  const auto named = std::ranges::find_if(open, [&](const Module* parameter) { return parameter->name == name; });
  if (named == open.end())
    throw Error(actual.parameter->span, fmt::format("{} has no parameter {}", generic.title, quote(name)));
  return *named;
}

// Whether `module` took the axioms of `original` by value: for a renaming, an instance, or `using`.
bool holds_copy(const Module& module, const Module& original) {
  return std::ranges::any_of(module.closure(), [&](const Module* part) {
    const auto uses = [&](const Import& import) {
      return import.mode == ImportMode::Using && import.module.get() == &original;
    };
    return (part != &original && part->span.file == original.span.file && part->span.begin == original.span.begin) ||
           std::ranges::any_of(part->imports(), uses);
  });
}

}  // namespace

ModulePtr Library::define(ModuleDecl decl) {
  const Name name = decl.name.text;
  if (name == "BOOL") throw Error(decl.name.span, "BOOL cannot be redefined");
  if (protected_.contains(name)) {
    throw Error(decl.name.span, fmt::format("module {} is protected, and is not redefined", name.view()),
                fmt::format("`unprotect {}` allows it", name.view()));
  }
  auto definition = std::make_shared<Definition>(Definition{std::move(decl), include_bool});
  build(*definition);
  // A module may import the earlier one of its own name, and then keeps that.
  std::erase_if(definition->dependencies, [&](const auto& dependency) { return dependency.first == name; });
  if (modules_.contains(name)) {
    sink_.warn(definition->decl.name.span, fmt::format("redefining module {}", name.view()));
    any_redefined_ = true;
  } else {
    module_names_.push_back(name);
  }
  ++generations_[name];
  modules_[name] = definition;
  // Each flat theory holds all that its module imports, so a chain of imports would keep a quadratic amount.
  constexpr std::size_t kRecentModules = 16;
  if (module_names_.size() > kRecentModules)
    modules_.at(module_names_[module_names_.size() - 1 - kRecentModules])->module->release_caches();
  return definition->module;
}

void Library::define(const ViewDecl& decl) {
  auto view = std::make_shared<View>(View{decl});
  build(*view);
  any_redefined_ |= views_.contains(decl.name.text);
  add_unique(view_names_, decl.name.text);
  ++generations_[decl.name.text];
  views_[decl.name.text] = view;
}

void Library::set_protected(Name name, bool is_protected) {
  if (is_protected) {
    protected_.insert(name);
  } else {
    protected_.erase(name);
  }
}

void Library::clear() {
  modules_.clear();
  views_.clear();
  module_names_.clear();
  view_names_.clear();
  protected_.clear();
}

const ViewDecl* Library::view(Name name) const {
  const auto found = views_.find(name);
  return found == views_.end() ? nullptr : &found->second->decl;
}

void Library::build(Definition& definition) {
  if (definition.building) {
    throw Error(definition.decl.name.span, fmt::format("module {} imports itself", definition.decl.name.view()));
  }
  const ScopedValue building(definition.building, true);
  Dependencies dependencies;
  const ScopedValue context(context_, Context{&dependencies});
  const ModulePtr module = elaborate(definition.decl, definition.include_bool);
  if (on_built && !module->faulty) on_built(module);
  definition.module = module;
  definition.dependencies = std::move(dependencies);
}

void Library::build(View& view) {
  Dependencies dependencies;
  const ScopedValue context(context_, Context{&dependencies});
  const ModulePtr source = evaluate(view.decl.source);
  view.target = evaluate(view.decl.target);
  Morphism checked;
  add_view(checked, *source, *view.target, view.decl.mapping, view.decl.name.span);
  view.dependencies = std::move(dependencies);
}

bool Library::is_stale(const Dependencies& dependencies) const {
  return any_redefined_ && std::ranges::any_of(dependencies, [&](const auto& used) {
           return generations_.at(used.first) != used.second;
         });
}

void Library::depend_on(Name name, const Dependencies& inherited) {
  if (!context_.dependencies) return;
  Dependencies& all = *context_.dependencies;
  all.emplace_back(name, generations_.at(name));
  all.insert(all.end(), inherited.begin(), inherited.end());
  const auto key = [](const auto& used) { return used.first.id(); };
  std::ranges::sort(all, {}, key);
  const auto same_name = [](const auto& one, const auto& other) { return one.first == other.first; };
  all.erase(std::unique(all.begin(), all.end(), same_name), all.end());
}

ModulePtr Library::find(Name name, Span where) {
  if (context_.module) {
    for (const Import& import : context_.module->imports()) {
      if ((import.module->is_parameter && import.module->name == name) || import.alias == name) return import.module;
    }
  }
  if (on_missing && !context_.prelude && !modules_.contains(name)) {
    const ScopedValue outside(context_, Context());
    on_missing(name);
  }
  if (const auto found = modules_.find(name); found != modules_.end() && !context_.prelude) {
    const std::shared_ptr<Definition> definition = found->second;
    // `:embed` adds to a module that has importers already. One that only refers to it stays the module that it is.
    const auto is_newer = [&](const Module* part) { return part->revision() > definition->module->revision(); };
    const auto has_old_copy = [&](const auto& used) {
      const auto original = modules_.find(used.first);
      return original != modules_.end() && is_newer(original->second->module.get()) &&
             holds_copy(*definition->module, *original->second->module);
    };
    if (is_stale(definition->dependencies) || std::ranges::any_of(definition->dependencies, has_old_copy))
      build(*definition);
    if (std::ranges::any_of(definition->module->closure(), is_newer)) definition->module->restructure();
    depend_on(name, definition->dependencies);
    if (definition->module->faulty)
      throw Error::sequel(where, fmt::format("module {} has errors, so it cannot be used", name.view()));
    return definition->module;
  }
  if (ModulePtr module = prelude_module(name)) return module;
  if (context_.module) {
    for (const Module* parameter : context_.module->closure()) {
      for (const Import& import : parameter->imports()) {
        if (import.module->is_parameter && import.module->name == name.view().substr(0, name.view().find('.')))
          return import.module;
      }
    }
  }
  if (is_one_of(name.view(), {"FOPL-CLAUSE", "FOPL-BASIC"}))
    throw Error(where, fmt::format("{} belongs to the PigNose prover, which doppio does not have", name.view()));
  std::vector<std::string_view> known;
  for (const Name module : module_names_) known.push_back(module.view());
  for (const PreludeFile& file : prelude_files()) known.push_back(file.module);
  throw Error(where, fmt::format("unknown module {}", quote(name.view())),
              name.view().ends_with('.') ? "put a space before the period" : suggest_spelling(name.view(), known));
}

ModulePtr Library::prelude_module(Name name) {
  if (const auto found = prelude_.find(name); found != prelude_.end()) return found->second;
  const auto file = std::ranges::find(prelude_files(), name.view(), &PreludeFile::module);
  if (file == prelude_files().end()) return nullptr;
  Vocabulary own_words;  // The user may have declared `--`, which starts a comment here.
  Reader reader(
      prelude_sources_.emplace_back(SourceFile{fmt::format("<prelude {}>", name.view()), std::string(file->text)}),
      own_words);
  const ScopedValue context(context_, Context{nullptr, nullptr, true});
  ModulePtr module = elaborate(read_module(reader, reader.next(), sink_), false);
  vocabulary_.insert(own_words.begin(), own_words.end());
  prelude_.emplace(name, module);
  return module;
}

ModulePtr Library::evaluate(const ModuleExpr& expr) {
  budget::poll();
  switch (expr.kind) {
    case ModuleExpr::Kind::Named: return find(expr.name.text, expr.span);
    case ModuleExpr::Kind::Instance: return instantiate(expr);
    case ModuleExpr::Kind::Sum: return sum(expr);
    case ModuleExpr::Kind::Renaming: break;
  }
  const ModulePtr original = evaluate(expr.parts[0]);
  Morphism morphism;
  add_renaming(morphism, *original, expr.renaming);
  return morphism.copy(*original, original->name, original->title + " * { ... }");
}

ModulePtr Library::sum(const ModuleExpr& expr) {
  std::vector<ModulePtr> parts;
  for (const ModuleExpr& part : expr.parts) parts.push_back(evaluate(part));
  // The order written is lost: the alphabetically first summand has priority, so it is imported last.
  std::ranges::stable_sort(parts, std::greater<>(), &Module::title);
  std::string title;
  for (const ModulePtr& part : parts) title += (title.empty() ? "" : " + ") + part->title;
  auto module = std::make_shared<Module>(Name(title), title, Denotation::Unspecified, expr.span);
  for (const ModulePtr& part : parts) module->add_import({part});
  return module;
}

ModulePtr Library::instantiate(const ModuleExpr& expr) {
  const ModulePtr generic = evaluate(expr.parts[0]);
  Morphism morphism;
  std::string actuals;
  for (std::size_t position = 0; position < expr.arguments.size(); ++position) {
    const ActualParameter& actual = expr.arguments[position];
    const Module* parameter = parameter_for(*generic, actual, position);
    const auto named =
        actual.target.kind == ModuleExpr::Kind::Named ? views_.find(actual.target.name.text) : views_.end();
    const std::shared_ptr<View> view = named == views_.end() ? nullptr : named->second;
    if (view) {
      if (is_stale(view->dependencies)) build(*view);
      depend_on(view->decl.name.text, view->dependencies);
    }
    const ModulePtr target = view ? view->target : evaluate(actual.target);
    add_view(morphism, *parameter, *target, view ? view->decl.mapping : actual.mapping, actual.target.span);
    morphism.replace(parameter, target);
    actuals += fmt::format("{}{} <= {}", position == 0 ? "" : ", ", parameter->name.view(),
                           view ? view->decl.name.view() : target->title);
  }
  return morphism.copy(*generic, generic->name, fmt::format("{}({})", generic->title, actuals));
}

void Library::attempt(Module& module, FunctionRef<void()> step) {
  try {
    step();
  } catch (const Error& error) {
    sink_.report(error.diagnostic());
    module.faulty = true;
  }
}

ModulePtr Library::elaborate(const ModuleDecl& decl, bool with_bool) {
  auto module = std::make_shared<Module>(decl.name.text, decl.name.text.str(), decl.denotation, decl.name.span);
  module->from_prelude = context_.prelude;
  const ScopedValue<const Module*> inside(context_.module, module.get());
  attempt(*module, [&] { elaborate_imports(decl, *module, with_bool); });
  if (!module->faulty) attempt(*module, [&] { elaborate_body(decl, *module); });
  module->faulty |= decl.faulty;
  return module;
}

void Library::elaborate_imports(const ModuleDecl& decl, Module& module, bool with_bool) {
  bool has_transitions = false;
  for_each_declaration<AxiomDecl>(
      decl, [&](const AxiomDecl& axiom) { has_transitions |= axiom.kind == AxiomKind::Transition; });
  if (with_bool) module.add_import({prelude_module(Name("BOOL"))});
  if (with_bool && has_transitions && include_rwl) module.add_import({prelude_module(Name("RWL"))});
  for (const ParameterDecl& parameter : decl.parameters) {
    const ModulePtr theory = evaluate(parameter.theory);
    // Each parameter has the open parameters of its theory to itself, but for those that are this module's.
    Morphism morphism;
    for (const Module* inner : theory->parameters()) {
      if (!module.includes(inner)) morphism.separate(inner);
    }
    const ModulePtr copy = morphism.copy(*theory, parameter.name.text, parameter.name.text.str());
    copy->is_parameter = true;
    module.add_import({copy});
  }
  for_each_declaration<ImportDecl>(decl, [&](const ImportDecl& import) {
    module.add_import({evaluate(import.module), import.mode, import.alias ? import.alias->text : Name()});
  });
}

// Axioms may use operators and variables that are declared further down, so the kinds are taken in turn.
void Library::elaborate_body(const ModuleDecl& decl, Module& module) {
  Builder builder(module, sink_);
  for_each_declaration<SortDecl>(
      decl, [&](const SortDecl& sorts) { attempt(module, [&] { builder.declare_sorts(sorts); }); });
  if (decl.principal_sort) module.declared_principal_sort = module.sort(*decl.principal_sort);
  std::vector<std::pair<Operator*, const OpDecl*>> with_identity;
  for_each_declaration<OpDecl>(decl, [&](const OpDecl& operators) {
    attempt(module, [&] {
      for (Operator* op : builder.declare_operators(operators)) with_identity.emplace_back(op, &operators);
    });
  });
  for (const auto& op : module.own_operators()) attempt(module, [&] { check_hidden_arguments(*op); });
  for_each_declaration<VarDecl>(
      decl, [&](const VarDecl& variables) { attempt(module, [&] { builder.declare_variables(variables); }); });
  // With part of the signature missing, every axiom that uses it would be one more error.
  if (module.faulty || decl.faulty) return;
  if (!module.from_prelude) builder.check_attributes();
  for (const auto& entry : with_identity) builder.parse_identity(*entry.first, *entry.second);
  std::vector<Axiom> axioms;
  auto import = module.imports().begin();
  const auto copy_used = [&](const ImportDecl& next) {
    if (next.mode != ImportMode::Using) return;
    while (import->mode != ImportMode::Using) ++import;
    for (const auto& axiom : (import++)->module->own_axioms()) axioms.push_back(*axiom);
  };
  for (const Declaration& declaration : decl.declarations) {
    attempt(module, [&] {
      std::visit(Overloaded{[&](const AxiomDecl& axiom) { axioms.push_back(builder.parse_rule(axiom)); },
                            [&](const LetDecl& let) { builder.define(let); },
                            [&](const MacroDecl& macro) { builder.define(macro); }, copy_used, [](const auto&) {}},
                 declaration);
    });
  }
  module.add_axioms(std::move(axioms));
}

}  // namespace doppio

#include "module/module.h"

#include "module/theory.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

void add_closure(const Module* module, HashSet<const Module*>& seen, std::vector<const Module*>& order) {
  if (!seen.insert(module).second) return;
  budget::poll();
  if (module->base()) add_closure(module->base().get(), seen, order);
  for (const Import& import : module->imports()) add_closure(import.module.get(), seen, order);
  order.push_back(module);
}

Expr expand(const Signature& signature, std::span<const Macro* const> macros, const Expr& expr) {
  budget::poll();
  Exprs args;
  for (const Expr& arg : expr.args()) args.push_back(expand(signature, macros, arg));
  Expr result = expr.with_args(std::move(args));
  for (const Macro* macro : macros) {
    Substitution bindings;
    if (match_shape(signature, macro->pattern, result, bindings)) return substitute(macro->replacement, bindings);
  }
  return result;
}

}  // namespace

Module::Module(Name name, std::string title, Denotation denotation, Span span)
    : name(name), title(std::move(title)), denotation(denotation), span(span) {
  touch();
  first_revision_ = revision_;
}

ModulePtr Module::open(const ModulePtr& base) {
  auto scratch = std::make_shared<Module>(base->name, base->base_ ? base->title : "%" + base->title,
                                          Denotation::Unspecified, base->span);
  scratch->base_ = base;
  scratch->layered_ = true;
  return scratch;
}

void Module::touch() {
  static std::uint64_t revisions = 0;
  revision_ = ++revisions;
}

void Module::restructure() {
  layered_ = false;
  theory_.reset();
  touch();
}

void Module::release_caches() const {
  if (theory_ && theory_->attachment) return;
  theory_.reset();
  sort_table_.reset();
}

void Module::add_import(Import import) {
  if (base_ && import.alias.empty() && includes(import.module.get())) return;
  imports_.push_back(std::move(import));
  closure_.clear();
  sort_table_.reset();
  restructure();
}

const Sort* Module::add_sort(Sort sort) {
  const Sort* added = sorts_.emplace_back(std::make_unique<Sort>(std::move(sort))).get();
  if (sort_table_) (*sort_table_)[added->name].push_back(added);
  restructure();
  return added;
}

void Module::add_subsort(Subsort subsort) {
  subsorts_.push_back(subsort);
  restructure();
}

Operator* Module::add_operator(Operator op) {
  op.scratch = base_ != nullptr;
  if (!base_ || signature().would_overload(op)) restructure();
  touch();
  return operators_.emplace_back(std::make_unique<Operator>(std::move(op))).get();
}

Expr Module::add_constant(Name constant, const Sort* sort) {
  Operator op;
  op.set_form({constant});
  op.result = sort;
  op.module = name;
  return Expr::application(add_operator(std::move(op)));
}

void Module::add_axioms(std::vector<Axiom> batch) {
  const auto earlier = static_cast<std::ptrdiff_t>(axioms_.size());
  for (Axiom& axiom : batch) axioms_.push_back(std::make_unique<Axiom>(std::move(axiom)));
  std::rotate(axioms_.begin(), axioms_.begin() + earlier, axioms_.end());
  touch();
}

void Module::add_variable(const Expr& variable) {
  variables_.push_back(variable);
  bind(variable.name(), variable);
}

const std::vector<const Module*>& Module::closure() const {
  if (closure_.empty()) {
    HashSet<const Module*> seen;
    std::vector<const Module*> order;
    add_closure(this, seen, order);
    closure_ = std::move(order);
  }
  return closure_;
}

std::vector<const Module*> Module::parameters() const {
  std::vector<const Module*> open;
  for (const Import& import : imports_) {
    if (import.module->is_parameter) add_unique(open, import.module.get());
  }
  for (const Module* module : closure()) {
    if (module->is_parameter && module != this) add_unique(open, module);
  }
  return open;
}

const Sort* Module::principal_sort() const {
  if (declared_principal_sort) return declared_principal_sort;
  if (!sorts_.empty()) return sorts_.front().get();
  budget::poll();
  const Sort* best = base_ ? base_->principal_sort() : nullptr;
  for (const Import& import : imports_) {
    const Sort* offered = import.module->principal_sort();
    const auto standing = [](const Sort* sort) {
      return !sort ? 0 : sort->role == SortRole::Bool ? 1 : sort->role != SortRole::None ? 2 : 3;
    };
    if (standing(offered) >= standing(best)) best = offered;
  }
  return best;
}

std::vector<const Axiom*> Module::all_axioms() const {
  std::vector<const Axiom*> all;
  for (auto module = closure().rbegin(); module != closure().rend(); ++module) {
    for (const auto& axiom : (*module)->axioms_) all.push_back(axiom.get());
  }
  return all;
}

bool Module::sees_macros() const {
  if (layered_) return !macros_.empty() || base_->sees_macros();
  return std::ranges::any_of(closure(), [](const Module* module) { return !module->macros_.empty(); });
}

Expr Module::expand_macros(const Expr& expr) const {
  if (!sees_macros()) return expr;
  std::vector<const Macro*> macros;
  for (auto module = closure().rbegin(); module != closure().rend(); ++module) {
    for (const Macro& macro : (*module)->macros_) macros.push_back(&macro);
  }
  return expand(signature(), macros, expr);
}

Theory& Module::theory() const {
  const Module* root = this;
  while (root->layered_) root = root->base_.get();
  if (!root->theory_) root->theory_ = std::make_shared<Theory>(*root);
  root->theory_->activate(*this);
  return *root->theory_;
}

const Signature& Module::signature() const { return theory().signature(); }

const Grammar& Module::grammar() const { return theory().grammar(); }

Expr Module::lookup(Name word) const {
  for (const Module* module = this; module; module = module->base_.get()) {
    if (const auto found = module->names_.find(word); found != module->names_.end()) return found->second;
  }
  return {};
}

std::vector<std::string_view> Module::names() const {
  std::vector<std::string_view> all = base_ ? base_->names() : std::vector<std::string_view>();
  for (const auto& entry : names_) all.push_back(entry.first.view());
  std::ranges::sort(all);
  return all;
}

std::vector<const Sort*> Module::visible_sorts() const {
  std::vector<const Sort*> all;
  for (const Module* module : closure()) {
    for (const auto& sort : module->sorts_) all.push_back(sort.get());
  }
  return all;
}

const Module::SortTable& Module::sort_table() const {
  if (layered_) return base_->sort_table();
  if (!sort_table_) {
    sort_table_.emplace();
    for (const Sort* sort : visible_sorts()) {
      auto& namesakes = (*sort_table_)[sort->name];
      const auto is_copy = [&](const Sort* other) { return sort->role != SortRole::None && other->role == sort->role; };
      if (std::ranges::none_of(namesakes, is_copy)) namesakes.push_back(sort);
    }
  }
  return *sort_table_;
}

// In `Elt.X.LIST`, the parameter X decides.
std::vector<const Module*> Module::qualified_by(std::string_view qualifier) const {
  const std::string_view first = qualifier.substr(0, qualifier.find('.'));
  std::vector<const Module*> found;
  for (auto module = closure().rbegin(); module != closure().rend(); ++module) {
    if ((*module)->name == first || (*module)->name == qualifier) found.push_back(*module);
    for (const Import& import : (*module)->imports_) {
      if (import.alias == first) found.push_back(import.module.get());
    }
  }
  // One of its own parameters hides an inherited one.
  const auto own = std::ranges::find_if(
      imports_, [&](const Import& import) { return import.module->is_parameter && import.module->name == first; });
  return own == imports_.end() ? found : std::vector<const Module*>{own->module.get()};
}

SmallVector<const Sort*> Module::find_sorts(std::string_view text) const {
  if (const auto named = sort_table().find(Name(text)); named != sort_table().end()) {
    SmallVector<const Sort*> sorts = named->second;
    // RWL brings numerals for its bounds, unasked. They do not hide a user's own Nat, unless NAT is imported too.
    const auto is_arithmetic = [](const Module* part) { return part->from_prelude && part->name == "NZNAT"; };
    const auto is_of_numerals = [](const Sort* sort) {
      return is_one_of(sort->module.view(), {"NAT-VALUE", "NZNAT-VALUE"});
    };
    if (sorts.size() > 1 && std::ranges::none_of(closure(), is_arithmetic) &&
        !std::ranges::all_of(sorts, is_of_numerals))
      sorts.erase(std::remove_if(sorts.begin(), sorts.end(), is_of_numerals), sorts.end());
    return sorts;
  }
  if (is_one_of(text, {"*Cosmos*", "*Universal*", "*HUniversal*", "Cosmos", "Universal"})) return {universal_sort()};
  if (text == "*Condition*") return find_sorts("Bool");
  SmallVector<const Sort*> found;
  if (text.starts_with('?')) {
    found = find_sorts(text.substr(1));
    if (found.empty() && contains(text, '+')) found = find_sorts(text.substr(1, text.find('+') - 1));
    for (const Sort*& sort : found) sort = sort->error_sort();
  } else if (const std::size_t dot = text.find('.', 1); dot != std::string_view::npos) {
    const std::string_view plain = text.substr(0, dot);
    for (const Module* module : qualified_by(text.substr(dot + 1))) {
      const auto own = std::ranges::find_if(module->sorts_, [&](const auto& sort) { return sort->name == plain; });
      if (own != module->sorts_.end()) {
        add_unique(found, own->get());
      } else {
        for (const Sort* sort : module->find_sorts(plain)) add_unique(found, sort);
      }
    }
  }
  return found;
}

SmallVector<const Operator*> Module::find_operators(Name op_name, std::string_view qualifier) const {
  SmallVector<const Operator*> found;
  for (const Module* module : qualified_by(qualifier)) {
    for (const Module* part : module->closure()) {
      for (const auto& op : part->operators_) {
        if (op->name == op_name) found.push_back(op.get());
      }
    }
  }
  return found;
}

}  // namespace doppio

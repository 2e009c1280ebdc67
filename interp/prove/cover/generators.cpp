#include "prove/cover/generators.h"

#include <fmt/format.h>

#include <cassert>

#include "logic/reading.h"

namespace doppio {

using logic::Id;

struct Generators::Source {
  ModulePtr module;
  const logic::Reading* reading = nullptr;
  std::optional<std::uint64_t> revision{};  // At which the module was read.
  std::unique_ptr<logic::Reading> owned{};
  std::unique_ptr<logic::Vocabulary> without_bool{};
  std::size_t variables = 0;

  void read() {
    revision = module->revision();
    if (module->signature().builtin_operator(Builtin::Implies)) {
      // Nothing that is asked here evaluates a built-in operator.
      owned = std::make_unique<logic::Reading>(module, [](const Module&, const Expr& call) { return call; });
    } else {
      without_bool = std::make_unique<logic::Vocabulary>(*module);
    }
    reading = owned.get();
  }
};

Generators::Generators(ModulePtr module)
    : source_(std::make_shared<Source>(Source{module})), module_(std::move(module)) {}

Generators::Generators(const logic::Reading& reading)
    : source_(std::make_shared<Source>(Source{reading.module(), &reading, reading.module()->revision()})),
      module_(reading.module()) {}

Generators Generators::on(ModulePtr layer) const {
  assert(layer->includes(source_->module.get()));
  Generators view = *this;
  view.module_ = std::move(layer);
  return view;
}

const logic::Reading* Generators::reading() const {
  if (source_->revision != source_->module->revision()) source_->read();
  static_cast<void>(module_->theory());  // Puts the layers in force.
  return source_->reading;
}

const logic::Vocabulary& Generators::vocabulary() const {
  const logic::Reading* read = reading();
  return read ? read->vocabulary() : *source_->without_bool;
}

// Each model chooses the `init` of a loose system, but an induction has a case for it.
bool Generators::is_initial_state(const Operator* op) const {
  if (op->arity() > 0 || op->scratch || op->module != op->result->module || !op->result->hidden) return false;
  const logic::Vocabulary& words = vocabulary();
  return words.role(words.signature().symbol_of(op)) == logic::OpRole::Unknown;
}

// Scores declare their arbitrary constants in a `mod!` too, where each is strictly a new value. One is meant as such
// if it is marked, or a definition tells it apart, or it is an identity.
bool Generators::is_name_in_score(const Operator* op) const {
  if (!source_->owned || op->arity() > 0 || op->module == op->result->module) return false;
  const logic::Vocabulary& words = vocabulary();
  const SymbolId symbol = words.signature().symbol_of(op);
  return !words.signature().symbol(symbol).attributes.constr && !words.is_named_in_pattern(symbol) &&
         std::ranges::none_of(words.symbols(), [&](SymbolId join) {
           const Expr identity = words.signature().symbol(join).identity();
           return identity && identity.op() == op;
         });
}

bool Generators::is_constructor(const Operator* op) const {
  if (op->attributes.constr) return true;
  const logic::Vocabulary& words = vocabulary();
  const SymbolId symbol = words.signature().symbol_of(op);
  if (words.signature().symbol(symbol).attributes.constr) return true;
  const bool is_read = !words.symbols().empty() && symbol <= words.symbols().back();
  return is_read && (words.is_constructor(symbol) ? !is_name_in_score(op) : is_initial_state(op));
}

bool Generators::is_arbitrary(const Expr& expr) const {
  if (!expr.is_application()) return expr.is_backquoted();
  const Operator* op = expr.op();
  return op->arity() == 0 && op->builtin() == Builtin::None && !op->attributes.constr &&
         (op->scratch || (op->module != op->result->module && !is_constructor(op)));
}

bool Generators::is_open(SortId sort) const {
  const logic::Reading* read = reading();
  if (!read) return true;
  const logic::Values& values = read->values();
  const SortOrder& sorts = values.sorts();
  const Sort* declared = sorts.sort(sort);
  if (values.is_closed(sort) || declared->role == SortRole::Bool) return false;
  if (sorts.is_error(sort) || read->vocabulary().is_builtin(sort)) return true;
  const std::vector<const Rank*>& ranks = values.constructors(sort);
  const auto is_marked = [&](const Rank* rank) { return rank->result == sort && rank->op->attributes.constr; };
  if (!read->vocabulary().is_tight(sort) && !declared->hidden && std::ranges::none_of(ranks, is_marked)) return true;
  // A lone constant is one name among many, unless its sort is there to be one part of a larger sort, as `Zero` is.
  const auto is_part_of = [&](const Sort* larger) {
    return larger != declared && larger->module == declared->module && sorts.leq(sort, sorts.id(larger));
  };
  const bool is_lone = ranks.size() == 1 && ranks[0]->arguments.empty();
  return is_lone ? std::ranges::none_of(sorts.declared(), is_part_of) : ranks.empty() && values.cases(sort).empty();
}

bool Generators::is_finite(SortId sort) const {
  std::vector<SortId> path;
  return is_finite(sort, path);
}

bool Generators::is_finite(SortId sort, std::vector<SortId>& path) const {
  if (is_open(sort) || contains(path, sort)) return false;
  path.push_back(sort);
  std::vector<SortId> parts;
  for (const Expr& form : forms(sort)) {
    for (const Expr& part : variables_of(form)) add_unique(parts, module_->signature().sort_of(part));
  }
  const bool finite = std::ranges::all_of(parts, [&](SortId part) { return is_finite(part, path); });
  path.pop_back();
  return finite;
}

bool Generators::is_never_normal(const Expr& term) const {
  const logic::Reading* read = reading();
  if (!read) return false;
  logic::TermPool& terms = read->terms();
  std::vector<Id> reducible;
  terms.collect(
      terms.intern(term, logic::Shape::Unknown), [&](Id part) { return read->values().is_reducible(part); }, reducible);
  return std::ranges::any_of(reducible, [&](Id part) {
    return std::ranges::any_of(read->equations().definitions(terms[part].symbol), [&](const logic::Equation* equation) {
      return read->equations().must_apply(*equation, part) == Id::True;
    });
  });
}

Expr Generators::new_variable(const Sort* sort) {
  return Expr::variable(Name(fmt::format(" {}", ++source_->variables)), sort);
}

// Of a sort that is not open. A constant that may only name one of the other values is no case to a reader.
Exprs Generators::forms(SortId sort) const {
  const logic::Reading* read = reading();
  assert(read);
  logic::TermPool& terms = read->terms();
  const Sort* declared = terms.sorts().sort(sort);
  if (declared->role == SortRole::Bool) return {terms.to_expr(Id::True), terms.to_expr(Id::False)};
  Exprs found;
  for (const Operator* op : terms.signature().operators()) {
    if (op->result == declared && is_initial_state(op)) found.push_back(Expr::application(op));
  }
  const auto is_name = [&](const Expr& part) { return part.is_application() && !is_constructor(part.op()); };
  for (const Id pattern : read->values().cases(sort)) {
    if (Expr form = terms.to_expr(pattern); !any_subterm(form, is_name)) found.push_back(std::move(form));
  }
  return found;
}

Exprs Generators::cases(SortId sort, End end) {
  const Signature& signature = module_->signature();
  const SortOrder& sorts = signature.sorts();
  if (is_open(sort)) {
    const SortRole role = sorts.sort(sort)->role;
    if (role != SortRole::Nat && role != SortRole::Int) return {};
    const SortId rest = sorts.with_role(role == SortRole::Nat ? SortRole::Positive : SortRole::Negative);
    return {Expr::literal(LiteralKind::Integer, "0"), new_variable(sorts.sort(rest))};
  }
  Exprs found = forms(sort);
  for (Expr& form : found) {
    form = replace_subterms(form,
                            [&](const Expr& part) { return part.is_variable() ? new_variable(part.sort()) : Expr(); });
    const bool has_rest = form.is_application() && signature.symbol(signature.symbol_of(form)).is_assoc() &&
                          signature.sort_of(form.arg(1)) == sort;
    if (has_rest && end == End::Back) form = form.with_args({form.arg(1), form.arg(0)});
  }
  return found;
}

Generators SharedGenerators::of(const ModulePtr& module) {
  // A block that declares a sort or imports a module has a theory, and so a reading, of its own.
  ModulePtr read = module;
  while (read->base() && &read->base()->signature() == &read->signature()) read = read->base();
  if (read->base()) return Generators(read).on(module);
  std::shared_ptr<Generators>& known = known_[read.get()];
  if (!known) known = std::make_shared<Generators>(read);
  return known->on(module);
}

}  // namespace doppio

#include "prove/audit/stage.h"

#include "prove/audit/formula.h"
#include "support/budget.h"

namespace doppio::audit {
namespace {

ModulePtr module_like(const Module& part) {
  auto module = std::make_shared<Module>(part.name, part.title, part.denotation, part.span);
  module->is_parameter = part.is_parameter;
  return module;
}

bool has_same_laws(const Operator& a, const Operator& b) {
  const auto laws = [](const Operator& op) {
    return std::tuple(op.attributes.assoc, op.attributes.comm, op.attributes.idem, op.attributes.identity_use);
  };
  return laws(a) == laws(b);
}

}  // namespace

// The module is a new one even where nothing is left out, so that no block is a layer on its theory.
Stage::Stage(const Setting& home) : title_(home.survey->roots[0]->title), module_(module_like(*home.survey->roots[0])) {
  module_->is_parameter = false;
  include(home, *module_);
}

Stage::Stage(const ModulePtr& claimed, std::span<const Setting* const> others, std::span<const Span> refused)
    : claimed_(claimed),
      refused_(refused.begin(), refused.end()),
      title_(claimed->title),
      module_(module_like(*claimed)) {
  module_->add_import({claimed});
  enrol(*claimed);
  for (const Axiom* axiom : claimed->all_axioms()) {
    for (const Expr* side : {&axiom->lhs, &axiom->rhs, &axiom->condition})
      any_subterm(*side,
                  [&](const Expr& part) { return is_constant(part) && (constrained_.insert(part.op()), false); });
  }
  for (const Setting* setting : others) include(*setting, *module_);
}

bool Stage::has(const Axiom& axiom) const { return axioms_.contains(spelling_of(axiom)); }

// It is loose, as the operators of a block are.
void Stage::add_choice(const Operator* predicate, std::size_t position, Operator function) {
  const ModulePtr part = module_like(*module_);
  part->denotation = Denotation::Loose;
  for (const Import& import : module_->imports()) part->add_import({import.module});
  function.module = part->name;
  function.scratch = true;
  choices_.push_back({predicate, position, part->add_operator(std::move(function))});
  part->restructure();
  module_->add_import({part});
}

void Stage::enrol(const Module& module) {
  for (const Module* part : module.closure()) {
    if (!enrolled_.insert(part).second) continue;
    for (const auto& sort : part->own_sorts()) sorts_[sort->name].push_back(sort.get());
    for (const auto& op : part->own_operators()) {
      operators_[op->name].push_back(op.get());
      adopted_[op.get()] = op.get();
    }
    for (const auto& axiom : part->own_axioms()) {
      if (!part->from_prelude) axioms_.insert(spelling_of(*axiom));
    }
  }
}

void Stage::include(const Setting& setting, Module& importer) {
  const ModulePtr block = setting.adds_to_specification() ? module_like(*setting.block) : nullptr;
  for (const ModulePtr& root : setting.survey->roots) {
    const ModulePtr part = include(root, *setting.survey);
    if (!importer.includes(part.get())) importer.add_import({part});
    if (block) block->add_import({part});
  }
  if (!block) return;
  // The operators of a block are loose.
  block->denotation = Denotation::Loose;
  copy(*setting.block, setting.own, *block);
  importer.add_import({block});
}

ModulePtr Stage::include(const ModulePtr& part, const Survey& survey) {
  budget::poll();
  if (const auto known = included_.find(part.get()); known != included_.end()) return known->second;
  if (part->from_prelude || enrolled_.contains(part.get())) {
    enrol(*part);
    return part;
  }
  const Contribution& contribution = survey.contributions.at(part.get());
  const ModulePtr twin = module_like(*part);
  if (claimed_) twin->add_import({claimed_});
  bool is_whole = !claimed_ && contribution.operators.size() == part->own_operators().size() &&
                  contribution.axioms.size() == part->own_axioms().size();
  for (Import import : part->imports()) {
    const ModulePtr original = std::exchange(import.module, include(import.module, survey));
    is_whole &= import.module == original;
    if (claimed_) import.mode = ImportMode::Protecting;
    twin->add_import(std::move(import));
  }
  if (is_whole) {
    enrol(*part);
    return part;
  }
  copy(*part, contribution, *twin);
  return included_[part.get()] = twin;
}

// For a claim, only what is new is copied: the rest has to be read as the claim's module has it.
void Stage::copy(const Module& part, const Contribution& contribution, Module& into) {
  const auto is_refused = [&](Span span) {
    return std::ranges::any_of(refused_,
                               [&](Span place) { return place.file == span.file && place.begin == span.begin; });
  };
  HashSet<const void*> made;
  for (const auto& sort : part.own_sorts()) {
    if (claimed_ && adopt(sort.get())) continue;
    Sort twin = *sort;
    twin.error = nullptr;
    const Sort* added = copied_sorts_[sort.get()] = into.add_sort(std::move(twin));
    sorts_[added->name].push_back(added);
    made.insert(added);
  }
  for (const Subsort& order : part.own_subsorts()) {
    const Subsort twin{adopt(order.lower), adopt(order.upper), order.span};
    if (twin.lower && twin.upper && (!claimed_ || made.contains(twin.upper))) into.add_subsort(twin);
  }
  std::vector<Operator*> added;
  for (const Operator* op : contribution.operators) {
    if (claimed_ && (adopt(op) || is_refused(op->span))) continue;
    Operator twin = *op;
    for (const Sort*& argument : twin.arguments) argument = adopt(argument);
    twin.result = adopt(twin.result);
    if (!twin.result || contains(twin.arguments, nullptr)) continue;
    adopted_[op] = added.emplace_back(into.add_operator(std::move(twin)));
    operators_[op->name].push_back(added.back());
    made.insert(added.back());
  }
  for (Operator* op : added) {
    if (op->identity) op->identity = adopt(op->identity);
    if (!op->identity) op->attributes.identity_use = IdentityUse::None;
  }
  std::vector<Axiom> batch;
  for (const Axiom* axiom : contribution.axioms) {
    Axiom twin = axiom->transformed([&](const Expr& side) { return adopt(side); });
    if (!twin.lhs || !twin.rhs || (axiom->condition && !twin.condition)) continue;

    if (claimed_ && (twin.is_transition() || !made.contains(twin.lhs.op()) || is_refused(twin.span))) continue;
    axioms_.insert(spelling_of(*axiom));
    batch.push_back(std::move(twin));
  }
  into.add_axioms(std::move(batch));
  into.restructure();
  enrolled_.insert(&into);
  has_copies_ |= !made.empty();
}

const Sort* Stage::adopt(const Sort* sort) {
  if (sort == universal_sort()) return sort;
  if (sort->proper) return adopt(sort->proper) ? adopt(sort->proper)->error_sort() : nullptr;
  if (const auto copied = copied_sorts_.find(sort); copied != copied_sorts_.end()) return copied->second;
  const auto named = sorts_.find(sort->name);
  if (named == sorts_.end()) return nullptr;
  if (contains(named->second, sort)) return sort;
  const Sort* best = nullptr;
  int best_likeness = 0;
  for (const Sort* other : named->second) {
    const int likeness = other->role != sort->role ? 0
                                                   : 1 + static_cast<int>(other->module == sort->module) +
                                                         static_cast<int>(other->instance == sort->instance);
    if (likeness > best_likeness) std::tie(best, best_likeness) = std::pair(other, likeness);
  }
  return best;
}

const Operator* Stage::adopt(const Operator* op) {
  if (const auto known = adopted_.find(op); known != adopted_.end()) return known->second;
  const auto named = operators_.find(op->name);
  if (named == operators_.end()) return nullptr;
  const auto is_alike = [&](const Sort* own, const Sort* other) { return own == adopt(other); };
  const Operator* found = nullptr;
  for (const Operator* own : named->second) {
    if (is_alike(own->result, op->result) && std::ranges::equal(own->arguments, op->arguments, is_alike) &&
        (!found || has_same_laws(*own, *op)))
      found = own;
  }
  return found ? adopted_[op] = found : nullptr;
}

std::vector<const Operator*> Stage::declared_by(const Module& block) {
  std::vector<const Operator*> found;
  for (const auto& op : block.own_operators()) {
    if (op->arity() > 0 && adopt(op.get())) found.push_back(adopt(op.get()));
  }
  return found;
}

Expr Stage::adopt(const Expr& term) { return adopt(term, nullptr, 0); }

Expr Stage::adopt(const Expr& term, const Setting& setting) { return adopt(term, &setting, 0); }

// `depth` counts the abbreviations that the term is inside of, which may go round in a circle.
Expr Stage::adopt(const Expr& term, const Setting* setting, std::size_t depth) {
  constexpr std::size_t kDeepest = 64;
  budget::poll();
  if (term.is_literal() && term.literal_kind() != LiteralKind::SortName) return term;
  if (!term.is_application()) {
    const Sort* sort = adopt(term.sort());
    if (!sort) return {};
    if (term.is_literal()) return Expr::sort_name(sort);
    return Expr::variable(setting && term.is_backquoted() ? Name(term.name().view().substr(1)) : term.name(), sort);
  }
  const Operator* op = term.op();
  const Axiom* abbreviation = nullptr;
  for (const Scaffolding* scaffolding :
       {setting ? &setting->scaffolding : nullptr, setting ? &setting->survey->scaffolding : nullptr}) {
    if (scaffolding && scaffolding->constants.contains(op) &&
        (op->scratch || !claimed_ || !adopt(op) || !constrained_.contains(adopt(op))))
      return adopt(op->result) ? Expr::variable(op->name, adopt(op->result)) : Expr();
    if (scaffolding && scaffolding->abbreviations.contains(op)) abbreviation = scaffolding->abbreviations.at(op);
  }
  if (abbreviation && claimed_ && !op->scratch && has(*abbreviation)) abbreviation = nullptr;
  const Operator* own = abbreviation ? nullptr : adopt(op);
  if (!own && !abbreviation && setting && setting->survey->abbreviations.contains(op))
    abbreviation = setting->survey->abbreviations.at(op);
  if (abbreviation && depth < kDeepest) {
    Substitution values;
    for (const Expr& parameter : abbreviation->lhs.args()) values.push_back({parameter, term.arg(values.size())});
    return adopt(substitute(abbreviation->rhs, values), setting, depth + 1);
  }
  if (!own) return {};
  Exprs args;
  for (const Expr& arg : term.args()) {
    if (!args.emplace_back(adopt(arg, setting, depth))) return {};
  }
  return own == op ? term.with_args(std::move(args)) : Expr::application(own, std::move(args));
}

bool Stage::add_lacking(const Contribution& contribution, std::vector<const Axiom*>& found) {
  for (const Axiom* axiom : contribution.axioms) {
    if (!axiom->is_transition() && !has(*axiom)) found.push_back(axiom);
  }
  return std::ranges::all_of(contribution.operators, [&](const Operator* op) {
    const Operator* own = adopt(op);
    return !own || has_same_laws(*own, *op);
  });
}

std::optional<std::vector<const Axiom*>> Stage::lacks(const Setting& setting) {
  const auto [known, is_new] = lacking_.try_emplace(setting.survey, std::vector<const Axiom*>());
  for (const Module* part : is_new ? setting.survey->parts : std::vector<const Module*>()) {
    if (known->second && !enrolled_.contains(part) &&
        !add_lacking(setting.survey->contributions.at(part), *known->second))
      known->second.reset();
  }
  std::optional<std::vector<const Axiom*>> found = known->second;
  return found && add_lacking(setting.own, *found) ? found : std::nullopt;
}

}  // namespace doppio::audit

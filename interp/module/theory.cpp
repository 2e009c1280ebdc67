#include "module/theory.h"

#include "module/identity.h"
#include "module/module.h"

namespace doppio {
namespace {

SortOrder sorts_of(const Module& root) {
  std::vector<Subsort> subsorts;
  for (const Module* module : root.closure()) {
    subsorts.insert(subsorts.end(), module->own_subsorts().begin(), module->own_subsorts().end());
  }
  return {root.visible_sorts(), subsorts};
}

}  // namespace

Theory::Theory(const Module& root)
    : root_(root), signature_(sorts_of(root)), root_operators_(root.own_operators().size()) {
  for (const Module* module : root.closure()) {
    for (const auto& op : module->own_operators()) signature_.add(op.get());
  }
  for (const Operator* op : signature_.operators()) grammar_.add(signature_, op);
  base_symbols_ = signature_.symbol_count();
}

void Theory::activate(const Module& module) {
  SmallVector<const Module*, 8> chain;
  for (const Module* link = &module; link != &root_; link = link->base().get()) chain.push_back(link);
  if (root_.base()) chain.push_back(&root_);  // A scratch root goes on growing, so it is a layer too.
  std::ranges::reverse(chain);
  std::size_t kept = 0;
  while (kept < chain.size() && kept < layers_.size() && layers_[kept].revision == chain[kept]->revision()) ++kept;
  if (active_revision_ != 0 && kept == layers_.size() && kept == chain.size()) return;
  ++active_revision_;  // Not the module's own revision, which stays when a layer below it grows.
  const bool has_grown =
      kept < chain.size() && kept < layers_.size() && layers_[kept].module == chain[kept]->first_revision_;
  while (layers_.size() > kept + static_cast<std::size_t>(has_grown)) pop();
  if (has_grown) catch_up(*chain[kept++]);
  for (; kept < chain.size(); ++kept) push(*chain[kept]);
}

void Theory::push(const Module& module) {
  layers_.push_back(
      {module.first_revision_, signature_.mark(), grammar_.mark(), 0, &module == &root_ ? root_operators_ : 0});
  catch_up(module);
}

void Theory::catch_up(const Module& module) {
  Layer& layer = layers_.back();
  const std::uint64_t identity = std::exchange(layer.module, 0);  // If this is stopped, the layer is made afresh.
  const auto operators = module.own_operators().subspan(std::exchange(layer.operators, module.own_operators().size()));
  const auto axioms = module.own_axioms().first(module.own_axioms().size() - layer.axioms);
  layer.axioms = module.own_axioms().size();
  for (const auto& op : operators) {
    signature_.add(op.get());
    grammar_.add(signature_, op.get());
  }
  births_.resize(signature_.symbol_count() - base_symbols_, active_revision_);
  if (layer_axioms_.size() < signature_.symbol_count()) layer_axioms_.resize(signature_.symbol_count());
  const auto add = [&](SymbolId head, const Axiom* axiom) {
    std::vector<const Axiom*>& list = layer_axioms_[index_of(head)];
    list.insert(list.begin(), axiom);
    layer.heads.push_back(head);
    layer.behavioural |= axiom->behavioural;
  };
  for (const auto& op : operators) {
    if (op->attributes.idem)
      add(signature_.symbol_of(op.get()),
          layer.derived.emplace_back(std::make_unique<Axiom>(idempotence_axiom(*op))).get());
  }
  for (auto axiom = axioms.rbegin(); axiom != axioms.rend(); ++axiom) with_instances(**axiom, layer.derived, add);
  layer.module = identity;
  layer.revision = module.revision();
}

void Theory::pop() {
  const Layer& layer = layers_.back();
  for (const SymbolId head : layer.heads) layer_axioms_[index_of(head)].erase(layer_axioms_[index_of(head)].begin());
  grammar_.rollback(layer.grammar);
  signature_.rollback(layer.signature);
  layers_.pop_back();
  births_.resize(signature_.symbol_count() - base_symbols_);
}

std::size_t Theory::symbols_kept_since(std::uint64_t version) const {
  return base_symbols_ + static_cast<std::size_t>(std::ranges::upper_bound(births_, version) - births_.begin());
}

void Theory::with_instances(const Axiom& axiom, Derived& store, FunctionRef<void(SymbolId, const Axiom*)> add) const {
  if (!axiom.lhs.is_application()) return;
  const SymbolId head = signature_.symbol_of(axiom.lhs);
  add(head, &axiom);
  if (!axiom.executable || !signature_.symbol(head).matches_identity()) return;
  for (Axiom& instance : collapsed_instances(signature_, axiom)) {
    with_instances(*store.emplace_back(std::make_unique<Axiom>(std::move(instance))), store, add);
  }
}

Axiom Theory::idempotence_axiom(const Operator& op) {
  Axiom axiom;
  axiom.rhs = Expr::variable(Name("X"), op.arguments[0]);
  axiom.lhs = Expr::application(&op, {axiom.rhs, axiom.rhs});
  axiom.labels.emplace_back("idem");
  axiom.span = op.span;
  return axiom;
}

// Equations on a lower declaration go before those on a higher one, then those on the error sorts, and `owise` ones
// last of all.
int Theory::lateness(SymbolId symbol, const Axiom& axiom) const {
  if (axiom.otherwise) return 2;
  const Symbol& head = signature_.symbol(symbol);
  if (head.polymorphic || head.arity() == 0) return 0;
  SmallVector<SortId> sorts;
  for (const Expr& arg : axiom.lhs.args()) sorts.push_back(signature_.sort_of(arg));
  const Rank* least = signature_.least_rank(symbol, as_span(sorts));
  if (!least) return head.is_assoc() || head.is_comm() ? 0 : 1;
  return -static_cast<int>(std::ranges::count_if(head.ranks, [&](const Rank& rank) {
    return &rank != least && std::ranges::equal(least->arguments, rank.arguments,
                                                [&](SortId a, SortId b) { return signature_.sorts().leq(a, b); });
  }));
}

void Theory::sort_by_lateness(SymbolId symbol, std::vector<const Axiom*>& axioms) const {
  if (axioms.size() < 2) return;
  std::vector<std::pair<int, const Axiom*>> keyed;
  keyed.reserve(axioms.size());
  for (const Axiom* axiom : axioms) keyed.emplace_back(lateness(symbol, *axiom), axiom);
  if (std::ranges::is_sorted(keyed, {}, &std::pair<int, const Axiom*>::first)) return;
  std::ranges::stable_sort(keyed, {}, &std::pair<int, const Axiom*>::first);
  for (std::size_t i = 0; i < axioms.size(); ++i) axioms[i] = keyed[i].second;
}

void Theory::index_base() {
  if (indexed_) return;
  base_axioms_.assign(base_symbols_, {});
  const auto add = [&](SymbolId head, const Axiom* axiom) {
    base_axioms_[index_of(head)].push_back(axiom);
    if (axiom->is_transition()) add_unique(transition_heads_, head);
    behavioural_ |= axiom->behavioural;
    ++axiom_count_;
  };
  const std::vector<const Axiom*> all = root_.all_axioms();
  for (const Axiom* axiom : std::span(all).subspan(root_.base() ? root_.own_axioms().size() : 0)) {
    with_instances(*axiom, derived_, add);
  }
  for (std::size_t index = 0; index < base_symbols_; ++index) {
    const auto id = static_cast<SymbolId>(index);
    if (const Symbol& symbol = signature_.symbol(id); symbol.attributes.idem) {
      add(id, derived_.emplace_back(std::make_unique<Axiom>(idempotence_axiom(*symbol.top().op))).get());
    }
    sort_by_lateness(id, base_axioms_[index]);
  }
  indexed_ = true;
}

std::span<const Axiom* const> Theory::base_axioms(SymbolId symbol) {
  index_base();
  return index_of(symbol) < base_symbols_ ? base_axioms_[index_of(symbol)] : std::span<const Axiom* const>();
}

std::span<const Axiom* const> Theory::layer_axioms(SymbolId symbol) const {
  return index_of(symbol) < layer_axioms_.size() ? layer_axioms_[index_of(symbol)] : std::span<const Axiom* const>();
}

std::vector<const Axiom*> Theory::axioms(SymbolId symbol) {
  std::vector<const Axiom*> all(layer_axioms(symbol).begin(), layer_axioms(symbol).end());
  all.insert(all.end(), base_axioms(symbol).begin(), base_axioms(symbol).end());
  if (!layers_come_first(symbol)) sort_by_lateness(symbol, all);
  return all;
}

bool Theory::layers_come_first(SymbolId symbol) {
  if (layer_axioms(symbol).empty()) return true;
  int previous = std::numeric_limits<int>::min();
  for (const Axiom* axiom : layer_axioms(symbol)) {
    if (const int next = lateness(symbol, *axiom); std::exchange(previous, next) > next) return false;
  }
  return base_axioms(symbol).empty() || previous <= lateness(symbol, *base_axioms(symbol).front());
}

std::vector<SymbolId> Theory::transition_heads() {
  index_base();
  std::vector<SymbolId> heads = transition_heads_;
  for (const Layer& layer : layers_) {
    for (const SymbolId head : layer.heads) {
      if (std::ranges::any_of(layer_axioms(head), &Axiom::is_transition)) add_unique(heads, head);
    }
  }
  return heads;
}

std::size_t Theory::axiom_count() {
  index_base();
  return axiom_count_;
}

bool Theory::has_behavioural_axioms() {
  index_base();
  return behavioural_ || std::ranges::any_of(layers_, &Layer::behavioural);
}

}  // namespace doppio

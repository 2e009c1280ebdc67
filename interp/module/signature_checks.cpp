#include "module/signature_checks.h"

#include <map>

#include "support/budget.h"

namespace doppio {
namespace {

using RankSet = std::vector<std::size_t>;

// Each set of two or more ranks that some arguments fit, with such arguments.
std::map<RankSet, std::vector<const Sort*>> overlaps(const SortOrder& sorts, const Symbol& symbol) {
  RankSet all;
  for (std::size_t index = 0; index < symbol.ranks.size(); ++index) all.push_back(index);
  std::map<RankSet, std::vector<const Sort*>> found{{all, {}}};
  for (std::size_t position = 0; position < symbol.arity(); ++position) {
    std::map<RankSet, std::vector<const Sort*>> longer;
    for (const auto& [ranks, arguments] : found) {
      for (const Sort* sort : sorts.declared()) {
        budget::poll();
        RankSet fitting = ranks;
        std::erase_if(fitting, [&](std::size_t index) {
          return !sorts.leq(sorts.id(sort), symbol.ranks[index].arguments[position]);
        });
        if (fitting.size() < 2) continue;
        if (const auto [entry, is_new] = longer.try_emplace(fitting, arguments); is_new) entry->second.push_back(sort);
      }
    }
    found = std::move(longer);
  }
  return found;
}

bool is_below(const SortOrder& sorts, const Rank& lower, const Rank& upper) {
  return sorts.leq(lower.result, upper.result) &&
         std::ranges::equal(lower.arguments, upper.arguments, [&](SortId a, SortId b) { return sorts.leq(a, b); });
}

// Whether `op` takes `before` in some place where no declaration of its symbol takes `after`.
bool is_broken_by(const Signature& signature, const Operator& op, SortId before, SortId after) {
  const SortOrder& sorts = signature.sorts();
  std::vector<SortId> arguments;
  for (const Sort* sort : op.arguments) arguments.push_back(sorts.id(sort));
  for (SortId& argument : arguments) {
    if (!sorts.leq(before, argument)) continue;
    const ScopedValue changed(argument, after);
    if (!signature.least_rank(signature.symbol_of(&op), arguments)) return true;
  }
  return false;
}

}  // namespace

std::vector<Irregularity> find_irregularities(const Signature& signature) {
  std::vector<Irregularity> found;
  for (std::size_t id = 0; id < signature.symbol_count(); ++id) {
    const Symbol& symbol = signature.symbol(static_cast<SymbolId>(id));
    if (symbol.ranks.size() < 2 || symbol.polymorphic) continue;
    for (const auto& overlap : overlaps(signature.sorts(), symbol)) {
      const RankSet& ranks = overlap.first;
      const auto is_least = [&](std::size_t one) {
        return std::ranges::all_of(ranks, [&](std::size_t other) {
          return is_below(signature.sorts(), symbol.ranks[one], symbol.ranks[other]);
        });
      };
      if (std::ranges::any_of(ranks, is_least)) continue;
      Irregularity& irregularity = found.emplace_back(Irregularity{overlap.second, {}});
      for (const std::size_t index : ranks) irregularity.declarations.push_back(symbol.ranks[index].op);
    }
  }
  return found;
}

std::vector<std::pair<const Operator*, const Operator*>> find_insensible_pairs(const Signature& signature) {
  const SortOrder& sorts = signature.sorts();
  const auto same_kind = [&](const Sort* a, const Sort* b) {
    return sorts.kind(sorts.id(a)) == sorts.kind(sorts.id(b));
  };
  std::vector<std::pair<const Operator*, const Operator*>> found;
  HashMap<Name, std::vector<const Operator*>> namesakes;
  for (const Operator* op : signature.operators()) {
    for (const Operator* earlier : namesakes[op->name]) {
      if (std::ranges::equal(earlier->arguments, op->arguments, same_kind) && !same_kind(earlier->result, op->result))
        found.emplace_back(earlier, op);
    }
    namesakes[op->name].push_back(op);
  }
  return found;
}

std::vector<Incompatibility> find_incompatibilities(const Module& module) {
  const Signature& signature = module.signature();
  std::vector<Incompatibility> found;
  for (const Axiom* axiom : module.all_axioms()) {
    if (axiom->from_prelude || !axiom->executable) continue;
    const SortId before = signature.sort_of(axiom->lhs);
    const SortId after = signature.sort_of(axiom->rhs);
    if (signature.sorts().leq(after, before)) continue;
    budget::poll();
    const auto context = std::ranges::find_if(
        signature.operators(), [&](const Operator* op) { return is_broken_by(signature, *op, before, after); });
    if (context != signature.operators().end()) found.push_back({axiom, *context});
  }
  return found;
}

}  // namespace doppio

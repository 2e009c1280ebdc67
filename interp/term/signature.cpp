#include "term/signature.h"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "support/budget.h"
#include "support/diagnostic.h"

namespace doppio {
namespace {

std::optional<SymbolId> reserved_symbol(Builtin builtin) {
  switch (builtin) {
    case Builtin::True: return SymbolId::True;
    case Builtin::False: return SymbolId::False;
    case Builtin::And: return SymbolId::And;
    case Builtin::Xor: return SymbolId::Xor;
    default: return std::nullopt;
  }
}

void merge(Attributes& into, const Attributes& more) {
  into.assoc |= more.assoc;
  into.comm |= more.comm;
  into.idem |= more.idem;
  into.constr |= more.constr;
  into.memo |= more.memo;
  into.behavioural |= more.behavioural;
  into.coherent |= more.coherent;
  into.identity_use = std::max(into.identity_use, more.identity_use);
  if (into.grouping == Grouping::None) into.grouping = more.grouping;
  if (into.builtin == Builtin::None) into.builtin = more.builtin;
  if (!into.precedence) into.precedence = more.precedence;
  if (more.strategy && (into.builtin == Builtin::None || !into.strategy)) into.strategy = more.strategy;
}

}  // namespace

Signature::Signature(SortOrder sorts) : sorts_(std::move(sorts)), symbol_names_(index_of(SymbolId::FirstDeclared)) {
  while (symbols_.size() < symbol_names_.size()) symbols_.push_back(std::make_unique<Symbol>());
}

SymbolId Signature::symbol_of(const Operator* op) const {
  const auto found = ids_.find(op);
  if (found == ids_.end()) {
    throw Error(op->span, fmt::format("operator {} is not part of this module", quote(op->name.view())));
  }
  return found->second;
}

SymbolId Signature::symbol_of(const Expr& expr) const {
  if (expr.is_application()) return symbol_of(expr.op());
  static_assert(index_of(LiteralKind::SortName) == index_of(SymbolId::SortName));
  return expr.is_literal() ? static_cast<SymbolId>(expr.literal_kind()) : SymbolId::Variable;
}

std::span<const SymbolId> Signature::named(Name name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<const SymbolId>() : as_span(found->second);
}

const Operator* Signature::builtin_operator(Builtin builtin) const { return builtins_[index_of(builtin)]; }

Rank Signature::rank_of(const Operator& op) const {
  Rank rank{{}, sorts_.id(op.result), &op};
  for (const Sort* sort : op.arguments) rank.arguments.push_back(sorts_.id(sort));
  return rank;
}

bool Signature::rank_leq(const Rank& lower, const Rank& upper) const {
  if (lower.arguments == upper.arguments) return sorts_.leq(lower.result, upper.result);
  return std::ranges::equal(lower.arguments, upper.arguments, [&](SortId a, SortId b) { return sorts_.leq(a, b); });
}

Signature::Family Signature::family_of(const Operator& op, const Rank& rank) const {
  Family family{reserved_symbol(op.builtin()), std::nullopt};
  for (const SymbolId id : named(op.name)) {
    const Symbol& candidate = symbol(id);
    if (candidate.arity() != op.arity()) continue;
    const Rank& other = candidate.top();
    // Constants of unrelated sorts are different constants, even in one kind.
    if (op.arity() == 0 ? !rank_leq(rank, other) && !rank_leq(other, rank)
                        : !sorts_.same_kind(rank.result, other.result)) {
      continue;
    }
    // A user's `_=_` on one sort is a case of the built-in one, unless it relates two kinds.
    const bool fits = candidate.polymorphic
                          ? accepts_kinds(id, as_span(rank.arguments))
                          : std::ranges::equal(rank.arguments, other.arguments,
                                               [&](SortId a, SortId b) { return sorts_.kind(a) == sorts_.kind(b); });
    if (!fits) continue;
    // Attributes pass down to lower declarations, not up.
    const Attributes& mine = op.attributes;
    const Attributes& theirs = candidate.attributes;
    const bool lacks = (theirs.assoc && !mine.assoc) || (theirs.comm && !mine.comm);
    const bool adds = (mine.assoc && !theirs.assoc) || (mine.comm && !theirs.comm);
    if (candidate.polymorphic || ((!lacks || rank_leq(rank, other)) && (!adds || rank_leq(other, rank)))) {
      return {id, std::nullopt};
    }
    family.apart = id;
  }
  return family;
}

bool Signature::would_overload(const Operator& op) const {
  const Rank rank = rank_of(op);
  const auto [family, apart] = family_of(op, rank);
  if (!family) return apart.has_value();
  const Attributes& added = op.attributes;
  const bool plain = !added.assoc && !added.comm && !added.idem && !added.constr && !added.memo && !added.strategy &&
                     added.identity_use == IdentityUse::None;
  return !plain || std::ranges::none_of(symbol(*family).ranks, [&](const Rank& other) {
    return other.arguments == rank.arguments && other.result == rank.result;
  });
}

SymbolId Signature::add(const Operator* op) {
  if (const auto known = ids_.find(op); known != ids_.end()) return known->second;
  Rank rank = rank_of(*op);
  const auto [same, apart] = family_of(*op, rank);
  const SymbolId id = same.value_or(static_cast<SymbolId>(symbols_.size()));
  if (index_of(id) == symbols_.size()) {
    if (symbols_.size() == kMaxSymbols) throw Error(op->span, "a module can have at most a million operators");
    symbols_.push_back(std::make_unique<Symbol>());
    symbol_names_.push_back(op->name);
  }
  Symbol& family = *symbols_[index_of(id)];
  if (!family.op) {
    family.op = op;
    family.polymorphic = contains(rank.arguments, SortId::Universal);
  }
  if (apart && rank_leq(symbol(*apart).top(), rank)) {
    family.lower = apart;
  } else if (apart && rank_leq(rank, symbol(*apart).top())) {
    symbols_[index_of(*apart)]->lower = id;
  }
  add_unique(by_name_[op->name], id);
  if (!family.polymorphic || family.ranks.empty() || family.builtin() == Builtin::None) {
    merge(family.attributes, op->attributes);
    if (!family.identity_owner && op->attributes.identity_use != IdentityUse::None) family.identity_owner = op;
    add_rank(family, std::move(rank));
  } else if (family.builtin() == Builtin::If && !op->attributes.strategy) {
    family.redeclared.push_back(rank.result);
  }
  if (op->builtin() != Builtin::None && !builtins_[index_of(op->builtin())]) builtins_[index_of(op->builtin())] = op;
  operators_.push_back(op);
  ids_.emplace(op, id);
  return id;
}

void Signature::add_rank(Symbol& symbol, Rank rank) {
  std::vector<Rank>& ranks = symbol.ranks;
  const auto above = std::ranges::find_if(ranks, [&](const Rank& other) { return rank_leq(rank, other); });
  if (above != ranks.end() && rank_leq(*above, rank)) return;
  ranks.insert(above, std::move(rank));
  if (ranks.size() == 1) return;
  symbol.has_top = std::ranges::all_of(ranks, [&](const Rank& other) {
    return rank_leq(other, ranks.back()) && sorts_.leq(other.result, ranks.back().result);
  });
  symbol.accepting.clear();
  if (ranks.size() > 64) return;
  symbol.accepting.resize(symbol.arity() * sorts_.size());
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    for (std::size_t position = 0; position < symbol.arity(); ++position) {
      const std::uint8_t* below = sorts_.below(ranks[index].arguments[position]);
      for (std::size_t sort = 0; sort < sorts_.size(); ++sort) {
        symbol.accepting[position * sorts_.size() + sort] |= std::uint64_t{below[sort]} << index;
      }
    }
  }
  find_irregularity(symbol);
}

void Signature::find_irregularity(Symbol& symbol) const {
  const auto overlap = [&](SortId a, SortId b) {
    const auto both = [](std::uint8_t x, std::uint8_t y) { return x & y; };
    return std::inner_product(sorts_.below(a), sorts_.below(a) + sorts_.size(), sorts_.below(b), 0, std::bit_or<>(),
                              both) != 0;
  };
  for (Rank& rank : symbol.ranks) {
    rank.comparable = 0;
    for (std::size_t index = 0; index < symbol.ranks.size(); ++index) {
      const Rank& other = symbol.ranks[index];
      if (rank_leq(rank, other) || rank_leq(other, rank)) {
        rank.comparable |= std::uint64_t{1} << index;
      } else if (!symbol.may_be_irregular && !symbol.is_assoc()) {
        symbol.may_be_irregular = std::ranges::equal(rank.arguments, other.arguments, overlap);
      }
    }
  }
}

std::uint64_t Signature::fitting_ranks(const Symbol& symbol, std::span<const SortId> arguments) const {
  std::uint64_t fitting = ~std::uint64_t{0};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    fitting &= symbol.accepting[i * sorts_.size() + index_of(arguments[i])];
  return fitting;
}

bool Signature::is_irregular(SymbolId id, std::span<const SortId> arguments) const {
  const Symbol& family = symbol(id);
  const std::uint64_t fitting =
      family.may_be_irregular && !family.accepting.empty() ? fitting_ranks(family, arguments) : 0;
  return fitting != 0 && (fitting & ~family.ranks[static_cast<std::size_t>(std::countr_zero(fitting))].comparable) != 0;
}

void Signature::rollback(Mark mark) {
  for (; operators_.size() > mark.operators; operators_.pop_back()) ids_.erase(operators_.back());
  for (; symbols_.size() > mark.symbols; symbols_.pop_back(), symbol_names_.pop_back()) {
    const auto namesakes = by_name_.find(symbol_names_.back());
    namesakes->second.pop_back();
    if (namesakes->second.empty()) by_name_.erase(namesakes);
  }
}

const Rank* Signature::least_rank(SymbolId id, std::span<const SortId> arguments) const {
  const Symbol& family = symbol(id);
  if (!family.accepting.empty()) {
    const std::uint64_t fitting = fitting_ranks(family, arguments);
    if (fitting == 0) return nullptr;
    const auto lowest = [&](std::uint64_t ranks) {
      return &family.ranks[static_cast<std::size_t>(std::countr_zero(ranks))];
    };
    for (std::uint64_t left = fitting; family.may_be_irregular && left != 0; left &= left - 1) {
      if ((fitting & ~lowest(left)->comparable) == 0) return lowest(left);
    }
    return lowest(fitting);
  }
  for (const Rank& rank : family.ranks) {
    std::size_t i = 0;
    while (i < arguments.size() && sorts_.leq(arguments[i], rank.arguments[i])) ++i;
    if (i == arguments.size()) return &rank;
  }
  return nullptr;
}

SortId Signature::result_sort(SymbolId id, std::span<const SortId> arguments) const {
  const Symbol& family = symbol(id);
  const Rank* rank = least_rank(id, arguments);
  if (family.builtin() == Builtin::If) {
    const SortId branches = sorts_.join(arguments[1], arguments[2]);
    return rank ? branches : sorts_.kind(branches);
  }
  if (family.is_comm() && (!rank || family.ranks.size() > 1)) {
    const std::array swapped{arguments[1], arguments[0]};
    const Rank* other = least_rank(id, swapped);
    if (other && (!rank || sorts_.leq(other->result, rank->result))) rank = other;
  }
  if (rank) return rank->result;
  const SortId top = family.top().result;
  // With `_,_ : Elt List -> List {assoc}`, some grouping of two lists is well sorted.
  if (family.is_assoc() && sorts_.leq(arguments[0], top) && sorts_.leq(arguments[1], top)) return top;
  return sorts_.kind(top);
}

bool Signature::accepts_kinds(SymbolId id, std::span<const SortId> arguments) const {
  const Symbol& family = symbol(id);
  // The first two universal arguments of a built-in operator are in one kind: the sides of `==`, the branches of `if`.
  SmallVector<SortId, 2> linked;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const SortId declared = family.top().arguments[i];
    if (!sorts_.same_kind(declared, arguments[i])) return false;
    if (declared == SortId::Universal) linked.push_back(arguments[i]);
  }
  return family.builtin() == Builtin::None || linked.size() < 2 || sorts_.same_kind(linked[0], linked[1]);
}

SortId Signature::literal_sort(LiteralKind kind, std::string_view value) const {
  switch (kind) {
    case LiteralKind::Integer:
      return sorts_.with_role(value == "0"      ? SortRole::Zero
                              : value[0] == '-' ? SortRole::Negative
                                                : SortRole::Positive);
    case LiteralKind::Rational: return sorts_.with_role(SortRole::Fraction);
    case LiteralKind::Float: return sorts_.with_role(SortRole::Float);
    case LiteralKind::Character: return sorts_.with_role(SortRole::Character);
    case LiteralKind::String: return sorts_.with_role(SortRole::String);
    case LiteralKind::Qid: return sorts_.with_role(SortRole::Qid);
    case LiteralKind::Identifier: return sorts_.with_role(SortRole::Identifier);
    case LiteralKind::SortName: return sorts_.with_role(SortRole::SortName);
  }
  return SortId::Universal;
}

SortId Signature::sort_of(const Expr& expr) const {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return sort_of(expr); });
  if (expr.is_literal()) return literal_sort(expr.literal_kind(), expr.value());
  if (!expr.is_application()) return sorts_.id(expr.sort());
  budget::poll();
  SmallVector<SortId> arguments;
  for (const Expr& arg : expr.args()) arguments.push_back(sort_of(arg));
  return result_sort(symbol_of(expr.op()), as_span(arguments));
}

bool Signature::is_boolean(const Expr& expr) const {
  return sorts_.has_role(SortRole::Bool) && sorts_.kind(sort_of(expr)) == sorts_.kind(sorts_.with_role(SortRole::Bool));
}

}  // namespace doppio

#include "term/sort_order.h"

#include <fmt/format.h>

#include <numeric>

#include "support/diagnostic.h"

namespace doppio {

SortOrder::SortOrder(std::span<const Sort* const> sorts, std::span<const Subsort> subsorts) {
  entries_.push_back({universal_sort(), SortId::Universal});
  ids_.emplace(universal_sort(), SortId::Universal);
  for (const Sort* sort : sorts) {
    if (ids_.contains(sort)) continue;
    declared_.push_back(sort);
    auto& namesakes = by_name_[sort->name];
    if (sort->role != SortRole::None && has_role(sort->role)) {
      ids_.emplace(sort, with_role(sort->role));
      if (std::ranges::none_of(namesakes, [&](const Sort* other) { return other->role == sort->role; })) {
        namesakes.push_back(sort);
      }
      continue;
    }
    if (2 * entries_.size() >= kMaxSorts) {
      throw Error(sort->span, fmt::format("a module can have at most {} sorts", kMaxSorts / 2 - 1));
    }
    const auto id = static_cast<SortId>(entries_.size());
    entries_.push_back({sort, id});
    ids_.emplace(sort, id);
    namesakes.push_back(sort);
    if (sort->role != SortRole::None) roles_[index_of(sort->role)] = id;
  }
  first_error_ = entries_.size();
  add_error_sorts(subsorts);
  close_order(subsorts);
}

void SortOrder::add_error_sorts(std::span<const Subsort> subsorts) {
  std::vector<std::size_t> parent(first_error_);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::size_t sort) {
    while (parent[sort] != sort) sort = parent[sort] = parent[parent[sort]];
    return sort;
  };
  for (const Subsort& edge : subsorts) {
    const std::size_t a = root(index_of(id(edge.lower)));
    const std::size_t b = root(index_of(id(edge.upper)));
    if (a != 0 && b != 0) parent[std::max(a, b)] = std::min(a, b);
  }
  for (std::size_t sort = 1; sort < first_error_; ++sort) {
    if (root(sort) == sort) {
      const auto error = static_cast<SortId>(entries_.size());
      entries_.push_back({entries_[sort].sort->error_sort(), error});
      entries_[sort].kind = error;
    } else {
      entries_[sort].kind = entries_[root(sort)].kind;
    }
  }
}

void SortOrder::close_order(std::span<const Subsort> subsorts) {
  const std::size_t count = size();
  below_.assign(count * count, 0);
  for (std::size_t sort = 0; sort < count; ++sort) {
    below_[sort] = below_[sort * count + sort] = below_[index_of(entries_[sort].kind) * count + sort] = 1;
  }
  for (const Subsort& edge : subsorts) {
    const SortId lower = id(edge.lower);
    const SortId upper = id(edge.upper);
    if (leq(lower, upper)) continue;
    if (leq(upper, lower)) {
      throw Error(edge.span, fmt::format("{} is already a subsort of {}, so this would make a cycle",
                                         quote(edge.upper->name.view()), quote(edge.lower->name.view())));
    }
    const std::uint8_t* added = below(lower);
    for (std::size_t above = 1; above < first_error_; ++above) {
      if (!leq(upper, static_cast<SortId>(above))) continue;
      for (std::size_t sort = 0; sort < first_error_; ++sort) below_[above * count + sort] |= added[sort];
    }
  }
}

SortId SortOrder::id(const Sort* sort) const {
  const auto found = ids_.find(sort->proper ? sort->proper : sort);
  if (found == ids_.end()) {
    throw Error(sort->span, fmt::format("sort {} is not part of this module", quote(sort->name.view())));
  }
  return sort->proper ? kind(found->second) : found->second;
}

std::span<const Sort* const> SortOrder::named(Name name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<const Sort* const>() : as_span(found->second);
}

std::string SortOrder::display_name(SortId id) const {
  if (!is_error(id)) {
    const Sort* named_sort = sort(id);
    if (named(named_sort->name).size() <= 1) return named_sort->name.str();
    return fmt::format("{}.{}", named_sort->name.view(), named_sort->module.view());
  }
  std::vector<std::string_view> tops;
  for (std::size_t index = 1; index < first_error_; ++index) {
    const auto candidate = static_cast<SortId>(index);
    bool maximal = kind(candidate) == id;
    for (std::size_t other = 1; maximal && other < first_error_; ++other) {
      maximal = other == index || !leq(candidate, static_cast<SortId>(other));
    }
    if (maximal && candidate != with_role(SortRole::Bool)) tops.push_back(sort(candidate)->name.view());
  }
  // CafeOBJ has a sort of conditions above Bool, which shows only here.
  if (has_role(SortRole::Bool) && kind(with_role(SortRole::Bool)) == id) tops.emplace_back("*Condition*");
  std::ranges::sort(tops);
  return fmt::format("?{}", fmt::join(tops, "+"));
}

SortId SortOrder::join(SortId a, SortId b) const {
  if (leq(a, b)) return b;
  if (leq(b, a)) return a;
  if (kind(a) != kind(b)) return SortId::Universal;
  SortId best = kind(a);
  for (std::size_t index = 1; index < first_error_; ++index) {
    const auto candidate = static_cast<SortId>(index);
    if (leq(a, candidate) && leq(b, candidate) && leq(candidate, best)) best = candidate;
  }
  return best;
}

}  // namespace doppio

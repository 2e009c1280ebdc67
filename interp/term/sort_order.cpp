#include "term/sort_order.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <numeric>

#include "support/diagnostic.h"

namespace doppio {
namespace {

struct Edge {
  std::size_t lower;
  std::size_t upper;
};

// The edges, each after all that lead up to its lower sort (Kahn, 1962). Those on or above a cycle are left out.
std::vector<Edge> bottom_up(std::size_t sorts, std::span<const Edge> edges) {
  std::vector<SmallVector<Edge, 2>> leaving(sorts);
  std::vector<std::size_t> waiting_for(sorts);
  for (const Edge edge : edges) {
    leaving[edge.lower].push_back(edge);
    ++waiting_for[edge.upper];
  }
  std::vector<Edge> order;
  const auto release = [&](std::size_t sort) { order.insert(order.end(), leaving[sort].begin(), leaving[sort].end()); };
  for (std::size_t sort = 0; sort < sorts; ++sort) {
    if (waiting_for[sort] == 0) release(sort);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    if (const std::size_t upper = order[next].upper; --waiting_for[upper] == 0) release(upper);
  }
  return order;
}

}  // namespace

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
  std::vector<Edge> edges;
  std::vector<const Subsort*> written;
  for (const Subsort& subsort : subsorts) {
    const Edge edge{index_of(id(subsort.lower)), index_of(id(subsort.upper))};
    if (edge.lower == edge.upper || edge.upper == 0) continue;
    edges.push_back(edge);
    written.push_back(&subsort);
  }
  const auto is_acyclic_up_to = [&](const Edge& last) {
    const std::span<const Edge> first(edges.data(), &last + 1);
    return bottom_up(count, first).size() == first.size();
  };
  const std::vector<Edge> order = bottom_up(count, edges);
  const auto above_all = std::ranges::find(edges, 0, &Edge::lower);
  if (order.size() < edges.size() || above_all != edges.end()) {
    const Subsort& closing = *written[static_cast<std::size_t>(
        std::partition_point(edges.begin(), above_all, is_acyclic_up_to) - edges.begin())];
    throw Error(closing.span, fmt::format("{} is already a subsort of {}, so this would make a cycle",
                                          quote(closing.upper->name.view()), quote(closing.lower->name.view())));
  }
  for (const Edge edge : order) {
    const std::uint8_t* added = &below_[edge.lower * count];
    std::uint8_t* row = &below_[edge.upper * count];
    std::size_t sort = 0;
    for (std::uint64_t word = 0, more = 0; sort + 8 <= first_error_; sort += 8) {
      std::memcpy(&word, row + sort, 8);
      std::memcpy(&more, added + sort, 8);
      word |= more;
      std::memcpy(row + sort, &word, 8);
    }
    for (; sort < first_error_; ++sort) row[sort] |= added[sort];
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

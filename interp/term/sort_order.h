// The sorts of one flat module, numbered, with their order and an error sort on top of each component (a kind).
// Invariant: `leq` is a partial order and a single table look-up, which matching can afford at every binding.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/containers.h"
#include "term/sort.h"

namespace doppio {

enum class SortId : std::uint16_t { Universal = 0 };
constexpr std::size_t kMaxSorts = 4096;  // Error sorts included: a term's header has twelve bits for its sort.

class SortOrder {
 public:
  // Throws an `Error` at a declaration that closes a cycle.
  SortOrder(std::span<const Sort* const> sorts, std::span<const Subsort> subsorts);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] SortId id(const Sort* sort) const;
  [[nodiscard]] bool has(const Sort* sort) const { return ids_.contains(sort->proper ? sort->proper : sort); }
  [[nodiscard]] const Sort* sort(SortId id) const { return entries_[index_of(id)].sort; }
  // All sorts that the module sees, in order of declaration; no error sorts.
  [[nodiscard]] std::span<const Sort* const> declared() const { return declared_; }
  // The sort with that role; the universal sort if the module has none.
  [[nodiscard]] SortId with_role(SortRole role) const { return roles_[index_of(role)]; }
  [[nodiscard]] bool has_role(SortRole role) const { return with_role(role) != SortId::Universal; }
  [[nodiscard]] std::span<const Sort* const> named(Name name) const;
  // `S`, or `S.M` when two sorts are called S; `?S` or `?A+B` for an error sort.
  [[nodiscard]] std::string display_name(SortId id) const;

  [[nodiscard]] bool leq(SortId lower, SortId upper) const { return below(upper)[index_of(lower)] != 0; }
  // One byte for each sort: whether it is at most `upper`.
  [[nodiscard]] const std::uint8_t* below(SortId upper) const { return &below_[index_of(upper) * size()]; }
  // The error sort of the component, which also names the component.
  [[nodiscard]] SortId kind(SortId id) const { return entries_[index_of(id)].kind; }
  [[nodiscard]] bool is_error(SortId id) const { return index_of(id) >= first_error_; }
  [[nodiscard]] bool same_kind(SortId a, SortId b) const {
    return kind(a) == kind(b) || a == SortId::Universal || b == SortId::Universal;
  }
  // A minimal sort above both.
  [[nodiscard]] SortId join(SortId a, SortId b) const;
  [[nodiscard]] bool is_hidden(SortId id) const { return sort(id)->hidden; }

 private:
  struct Entry {
    const Sort* sort;
    SortId kind;
  };
  void add_error_sorts(std::span<const Subsort> subsorts);
  void close_order(std::span<const Subsort> subsorts);

  std::vector<Entry> entries_;
  std::size_t first_error_ = 0;
  std::vector<const Sort*> declared_;
  HashMap<const Sort*, SortId> ids_;
  HashMap<Name, SmallVector<const Sort*, 1>> by_name_;
  std::array<SortId, kSortRoles> roles_{};
  std::vector<std::uint8_t> below_;
};

}  // namespace doppio

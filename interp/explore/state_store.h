// A set of states, numbered in order of arrival. A state is kept as a few bytes: its top operator and the
// collections near it are written out, and each part below is the number of an interned term.
#pragma once

#include "explore/interner.h"

namespace doppio {

enum class StateId : std::uint32_t {};

class StateStore {
 public:
  explicit StateStore(Interner& interner) : interner_(interner) {}

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  struct Insertion {
    StateId id;
    bool is_new;
  };
  // Neither of these evaluates, so no term moves.
  Insertion insert(Terms& terms, Term state);
  [[nodiscard]] Term term(Terms& terms, StateId id) const;

 private:
  void write(std::uint64_t number);
  void write_part(Terms& terms, Term part);
  void encode(Terms& terms, Term term, int depth);
  Term decode(Terms& terms, const std::uint8_t*& at) const;
  void make_room(std::size_t bytes);

  Interner& interner_;
  struct Free {
    void operator()(void* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<std::uint8_t, Free> bytes_;  // Grown with realloc, which moves pages rather than copying them.
  std::size_t capacity_ = 0;
  std::size_t end_ = 0;
  std::vector<std::size_t> starts_{0};
  HashIndex index_;
};

}  // namespace doppio

// Where terms live during a reduction: a nursery that is allocated by bumping a pointer, and an old generation
// that is copied when it has doubled. Both are precise.
//
// Allocation never collects. The collector runs only at safe points, which are the calls into evaluation, so code
// that does not evaluate needs no roots. What is held across evaluation must be on the value stack or in `Roots`.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "support/budget.h"
#include "support/region.h"
#include "term/term.h"

namespace doppio {

class Roots;

// Something had to look at the term of a suspension, and that was dropped when it was evaluated.
struct TermDropped : std::exception {};

class Heap {
 public:
  Heap();

  std::uint64_t* allocate(std::size_t words) {
    std::uint64_t* cell = top;
    top += words;
    if (top > hard_end_) [[unlikely]]
      throw Stopped(StopReason::Memory);
    return cell;
  }

  [[nodiscard]] bool is_full() const { return top >= soft_end_; }
  // The address at which a safe point should stop and collect.
  [[nodiscard]] std::uintptr_t soft_end() const { return reinterpret_cast<std::uintptr_t>(soft_end_); }
  void collect(std::span<Term> stack);
  // Forgets every term.
  void clear();
  // False for a pinned term.
  [[nodiscard]] bool holds(Term term) const { return nursery_.holds(term.cell()) || old_[current_].holds(term.cell()); }
  // Keeps the value of a suspension, which may be older than the value.
  void cache(Term suspension, Term value);
  // For tests: collect at every safe point, and overwrite what was left behind.
  void set_stress(bool stress);

  std::uint64_t* top;  // Compiled code bumps it too.
  // Whether a spent suspension may be taken for its value. If not, looking at one throws `TermDropped`.
  bool spent_is_value = true;

 private:
  friend class Roots;
  template <bool Major>
  void copy_live(std::span<Term> stack);
  void set_nursery_size(std::size_t stack_bytes, std::size_t survivors = 0);

  Region nursery_;
  std::array<Region, 2> old_;
  std::size_t current_ = 0;
  std::uint64_t* soft_end_ = nullptr;
  std::uint64_t* hard_end_;
  std::uint64_t* old_top_;
  std::size_t major_at_;
  std::size_t collections_ = 0;
  bool stress_ = false;
  std::vector<Term*> remembered_;
  std::vector<Roots*> roots_;
};

// Terms that the collector keeps and updates. A minor collection looks only at those added since the last one.
class Roots {
 public:
  explicit Roots(Heap& heap) : heap_(heap) { heap.roots_.push_back(this); }
  ~Roots() { std::erase(heap_.roots_, this); }
  Roots(const Roots&) = delete;
  Roots& operator=(const Roots&) = delete;

  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  Term operator[](std::size_t index) const { return terms_[index]; }
  void push_back(Term term) { terms_.push_back(term); }
  void set(std::size_t index, Term term) {
    terms_[index] = term;
    old_ = std::min(old_, index);
  }
  void truncate(std::size_t size) {
    terms_.resize(size);
    old_ = std::min(old_, size);
  }

 private:
  friend class Heap;
  Heap& heap_;
  std::vector<Term> terms_;
  std::size_t old_ = 0;
};

// Terms that never move, such as the constants of compiled code. They point only at other such terms.
class Arena {
 public:
  std::uint64_t* allocate(std::size_t words);
  // A copy of `term` and of all below it that is not a constant.
  Term pin(Term term);

 private:
  std::vector<std::unique_ptr<std::uint64_t[]>> blocks_;
  std::uint64_t* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t block_words_ = 16;
};

}  // namespace doppio

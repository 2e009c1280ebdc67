#include "term/heap.h"

#include <cstring>
#include <utility>

namespace doppio {
namespace {

constexpr std::size_t kNurseryBytes = std::size_t{512} << 10;  // Within the second-level cache.
constexpr std::size_t kFirstMajorBytes = std::size_t{3} << 19;
constexpr std::size_t kKeptBytes = std::size_t{3} << 20;  // Of each space, not given back when it is emptied.

std::uint64_t* start_of(const Region& region) { return reinterpret_cast<std::uint64_t*>(region.begin()); }
std::size_t bytes_between(const std::uint64_t* from, const std::uint64_t* to) {
  return static_cast<std::size_t>(to - from) * 8;
}

void empty(const Region& region, const std::uint64_t* used_up_to, bool overwrite, std::size_t kept = kKeptBytes) {
  const std::size_t used = bytes_between(start_of(region), used_up_to);
  if (overwrite) std::memset(region.begin(), 0xDC, used);
  if (used > kept) os::release(region.begin() + kept, region.begin() + used);
}

}  // namespace

Heap::Heap()
    : hard_end_(start_of(nursery_) + nursery_.size() / 8 / 4 * 3),
      old_top_(start_of(old_[0])),
      major_at_(kFirstMajorBytes) {
  top = start_of(nursery_);
  set_nursery_size(0);
}

// The whole stack is scanned at each collection, so the nursery grows with it to keep the total linear.
// It also grows, within bounds, while much survives.
void Heap::set_nursery_size(std::size_t stack_bytes, std::size_t survivors) {
  const std::size_t bytes = std::max(std::clamp(32 * survivors, kNurseryBytes, kKeptBytes), stack_bytes / 2);
  soft_end_ = std::min(start_of(nursery_) + (stress_ ? 1 : bytes / 8), hard_end_);
}

void Heap::set_stress(bool stress) {
  stress_ = stress;
  set_nursery_size(0);
}

void Heap::clear() {
  empty(nursery_, top, stress_);
  empty(old_[current_], old_top_, stress_);
  top = start_of(nursery_);
  old_top_ = start_of(old_[current_]);
  major_at_ = kFirstMajorBytes;
  remembered_.clear();
  for (Roots* roots : roots_) roots->truncate(0);
  set_nursery_size(0);
}

void Heap::cache(Term suspension, Term value) {
  if (!holds(suspension)) return;  // A pinned term must not point into the heap.
  suspension.cached_value() = value;
  if (!nursery_.holds(suspension.cell())) remembered_.push_back(&suspension.cached_value());
}

template <bool Major>
void Heap::copy_live(std::span<Term> stack) {
  const auto young = reinterpret_cast<std::uint64_t>(nursery_.begin());
  const std::size_t young_size = nursery_.size();
  const auto old = reinterpret_cast<std::uint64_t>(old_[current_].begin());
  const std::size_t old_size = old_[current_].size();
  std::uint64_t* scan = Major ? start_of(old_[1 - current_]) : old_top_;
  std::uint64_t* free = scan;

  const auto forward = [&](Term& slot) {
    for (Term term = slot; !term.is_small(); slot = term = term.cached_value()) {
      if (term.word() - young >= young_size && (!Major || term.word() - old >= old_size)) return;
      std::uint64_t* cell = term.cell();
      if (*cell >> header::kLayoutShift != 0) {
        if (term.layout() == Layout::Spent && spent_is_value && term.cached_value()) continue;
        const std::size_t words = term.words();
        if (words <= 4) {
          std::memcpy(free, cell, 32);  // A fixed size is much faster, and the spaces have room beyond their ends.
        } else {
          std::memcpy(free, cell, words * 8);
        }
        *cell = reinterpret_cast<std::uint64_t>(free);
        free += words;
      }
      slot = Term::from_word(*cell | (term.word() & Term::kSuspendedTag));
      return;
    }
  };

  for (Term& slot : stack) forward(slot);
  for (Roots* roots : roots_) {
    for (std::size_t i = Major ? 0 : roots->old_; i < roots->terms_.size(); ++i) forward(roots->terms_[i]);
    roots->old_ = roots->terms_.size();
  }
  if (!Major) {
    for (Term* slot : remembered_) forward(*slot);
  }
  remembered_.clear();
  while (scan < free) {
    const Term term = Term::at(scan);
    for (Term& slot : std::span(term.slots(), term.slot_count())) forward(slot);
    scan += term.words();
  }
  if (Major) {
    empty(old_[current_], old_top_, stress_);
    current_ = 1 - current_;
  }
  old_top_ = free;
}

void Heap::collect(std::span<Term> stack) {
  const std::size_t young_bytes = bytes_between(start_of(nursery_), top);
  const std::size_t old_bytes = bytes_between(start_of(old_[current_]), old_top_);
  const bool major = old_bytes > major_at_ || (stress_ && ++collections_ % 16 == 0);
  // The copy may need as much again, and cannot be stopped half way.
  const std::size_t needed = young_bytes + (major ? old_bytes : 0);
  if (old_bytes + young_bytes + 64 > std::min(old_[0].size(), old_[1].size())) throw Stopped(StopReason::Memory);
  if (needed > budget::limits().bytes / 32) budget::require_room(needed);
  if (major) {
    copy_live<true>(stack);
    major_at_ = std::max(kFirstMajorBytes, 2 * bytes_between(start_of(old_[current_]), old_top_) + stack.size_bytes());
  } else {
    copy_live<false>(stack);
  }
  set_nursery_size(stack.size_bytes(),
                   major ? young_bytes : bytes_between(start_of(old_[current_]), old_top_) - old_bytes);
  empty(nursery_, top, stress_, std::max(kKeptBytes, bytes_between(start_of(nursery_), soft_end_)));
  top = start_of(nursery_);
}

std::uint64_t* Arena::allocate(std::size_t words) {
  constexpr std::size_t kLargestBlock = 1 << 15;
  if (words > room_) {
    block_words_ = std::min(block_words_ * 2, kLargestBlock);
    room_ = std::max(words, block_words_);
    next_ = blocks_.emplace_back(std::make_unique_for_overwrite<std::uint64_t[]>(room_)).get();
  }
  room_ -= words;
  return std::exchange(next_, next_ + words);
}

Term Arena::pin(Term term) {
  if (!term || term.is_small() || term.words() == 1) return term;
  budget::poll();
  std::uint64_t* cell = allocate(term.words());
  std::memcpy(cell, term.cell(), term.words() * 8);
  const Term copy = Term::from_word(Term::at(cell).word() | (term.word() & Term::kSuspendedTag));
  for (Term& slot : std::span(copy.slots(), copy.slot_count())) slot = pin(slot);
  return copy;
}

}  // namespace doppio

// The ground rules that a normaliser works under. They can be taken back to a mark, and they say which results are
// still good after a change: a result is, if no term that it asked about has gained or lost a rule since.
#pragma once

#include <bit>

#include "solve/proof_log.h"

namespace doppio::solve {

// `proof` shows that some term equals `term`.
struct Value {
  Id term = Id::None;
  StepId proof = StepId::Reflexivity;
};

class Assumptions {
 public:
  // A Bloom filter of the terms that were asked about.
  class Questions {
   public:
    void add(Id term) { words_[place_of(term) / 64] |= std::uint64_t{1} << (place_of(term) % 64); }
    void add(const Questions& other) {
      for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    }
    [[nodiscard]] bool is_empty() const { return words_ == decltype(words_){}; }

   private:
    friend class Assumptions;
    std::array<std::uint64_t, 4> words_{};
  };
  using Time = std::uint32_t;

  // Null if the term has no rule.
  [[nodiscard]] const Value* find(Id left) const {
    const auto found = rules_.find(left);
    return found == rules_.end() ? nullptr : &found->second;
  }
  // A `right` with no term takes the rule away.
  void set(Id left, Value right) {
    const Value* old = find(left);
    trail_.emplace_back(left, old ? *old : Value());
    change(left, right);
  }
  [[nodiscard]] std::size_t mark() const { return trail_.size(); }
  void undo(std::size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) change(trail_.back().first, trail_.back().second);
  }

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] bool is_unchanged(const Questions& asked, Time since) const {
    if (now_ - since <= latest_.size()) {
      for (Time time = since; time != now_; ++time) {
        const std::uint8_t place = latest_[time % latest_.size()];
        if ((asked.words_[place / 64] >> (place % 64) & 1U) != 0) return false;
      }
      return true;
    }
    for (std::size_t i = 0; i < asked.words_.size(); ++i) {
      for (std::uint64_t rest = asked.words_[i]; rest != 0; rest &= rest - 1) {
        if (changed_at_[64 * i + std::countr_zero(rest)] > since) return false;
      }
    }
    return true;
  }

 private:
  static std::uint8_t place_of(Id term) { return static_cast<std::uint8_t>(index_of(term)); }
  void change(Id left, Value right) {
    if (right.term == Id::None) {
      rules_.erase(left);
    } else {
      rules_[left] = right;
    }
    latest_[now_ % latest_.size()] = place_of(left);
    changed_at_[place_of(left)] = ++now_;
  }

  HashMap<Id, Value> rules_;
  std::vector<std::pair<Id, Value>> trail_;  // Each with the rule that it had before.
  Time now_ = 0;
  std::array<std::uint8_t, 16> latest_{};
  std::array<Time, 256> changed_at_{};
};

}  // namespace doppio::solve

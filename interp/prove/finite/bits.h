// A set of small numbers in a few machine words.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace doppio::solve::finite {

template <std::size_t Words>
class Bits {
 public:
  static constexpr std::size_t kSize = 64 * Words;

  [[nodiscard]] bool test(std::size_t bit) const { return ((words_[bit / 64] >> (bit % 64)) & 1U) != 0; }
  void set(std::size_t bit) { words_[bit / 64] |= std::uint64_t{1} << (bit % 64); }
  void reset(std::size_t bit) { words_[bit / 64] &= ~(std::uint64_t{1} << (bit % 64)); }

  [[nodiscard]] bool any() const { return *this != Bits(); }
  [[nodiscard]] std::size_t count() const {
    std::size_t sum = 0;
    for (const std::uint64_t word : words_) sum += word == 0 ? 0 : static_cast<std::size_t>(std::popcount(word));
    return sum;
  }
  // `kSize` if it is empty.
  [[nodiscard]] std::size_t first() const {
    for (std::size_t i = 0; i < Words; ++i) {
      if (words_[i] != 0) return 64 * i + static_cast<std::size_t>(std::countr_zero(words_[i]));
    }
    return kSize;
  }

  Bits operator~() const {
    Bits result;
    for (std::size_t i = 0; i < Words; ++i) result.words_[i] = ~words_[i];
    return result;
  }
  Bits& operator&=(const Bits& other) {
    for (std::size_t i = 0; i < Words; ++i) words_[i] &= other.words_[i];
    return *this;
  }
  Bits& operator|=(const Bits& other) {
    for (std::size_t i = 0; i < Words; ++i) words_[i] |= other.words_[i];
    return *this;
  }
  friend Bits operator&(Bits a, const Bits& b) { return a &= b; }
  friend Bits operator|(Bits a, const Bits& b) { return a |= b; }
  friend bool operator==(const Bits&, const Bits&) = default;
  friend bool operator<(const Bits& a, const Bits& b) { return a.words_ < b.words_; }

 private:
  std::array<std::uint64_t, Words> words_{};
};

}  // namespace doppio::solve::finite

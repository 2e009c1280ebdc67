// The containers and small generic helpers that every layer uses.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace doppio {

// Never iterate over these to produce output: their order is arbitrary.
template <class Key, class Value>
using HashMap = boost::unordered_flat_map<Key, Value>;
template <class Key>
using HashSet = boost::unordered_flat_set<Key>;

template <class T, std::size_t N = 4>
using SmallVector = boost::container::small_vector<T, N>;

template <class T, std::size_t N>
std::span<const T> as_span(const SmallVector<T, N>& items) {
  return {items.data(), items.size()};
}

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return contains(words, word);
}

template <class Range, class Value>
void add_unique(Range& range, const Value& value) {
  if (!contains(range, value)) range.push_back(value);
}

template <class Enum>
constexpr std::size_t index_of(Enum id) {
  return static_cast<std::size_t>(id);
}

constexpr std::uint64_t mix_hash(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t product = (seed ^ value) * 0x9E3779B97F4A7C15ULL;
  return product ^ (product >> 32);
}

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

// A callback that does not own or allocate. It must not outlive the callable that it was made from.
template <class Signature>
class FunctionRef;
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Callable, class = std::enable_if_t<!std::is_same_v<Callable, FunctionRef>>>
  FunctionRef(const Callable& callable)
      : callable_(std::addressof(callable)), invoke_([](const void* target, Args... args) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(args)...);
        }) {}
  Result operator()(Args... args) const { return invoke_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*invoke_)(const void*, Args...);
};

// Gives a variable another value until the end of the scope.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), saved_(std::move(variable)) { variable_ = std::move(value); }
  ~ScopedValue() { variable_ = std::move(saved_); }
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;

 private:
  T& variable_;
  T saved_;
};

}  // namespace doppio

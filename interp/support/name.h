// Interned spellings of tokens, sorts, operators and variables.
// Invariant: two names are equal exactly when their spellings are, so comparing and hashing cost one word.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace doppio {

class Name {
 public:
  Name() = default;
  explicit Name(std::string_view spelling);

  [[nodiscard]] std::string_view view() const { return spellings_[id_]; }
  [[nodiscard]] std::string str() const { return std::string(view()); }
  [[nodiscard]] bool empty() const { return id_ == 0; }
  // Dense, for tables. It depends on what was read before, so nothing that is printed may be ordered by it.
  [[nodiscard]] std::uint32_t id() const { return id_; }

  friend bool operator==(Name, Name) = default;
  friend bool operator==(Name name, std::string_view spelling) { return name.view() == spelling; }
  friend std::size_t hash_value(Name name) { return name.id_; }

 private:
  static constexpr std::string_view kNoSpelling{};
  static inline const std::string_view* spellings_ = &kNoSpelling;  // By id.
  std::uint32_t id_ = 0;
};

}  // namespace doppio

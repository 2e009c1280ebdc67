// Address space that costs memory only where it has been touched.
#pragma once

#include <cstddef>

namespace doppio {

class Region {
 public:
  // Reserves `bytes`, or as much of it as the system allows. The contents start as zeros.
  explicit Region(std::size_t bytes);
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  [[nodiscard]] char* begin() const { return begin_; }
  [[nodiscard]] char* end() const { return begin_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool holds(const void* address) const {
    return static_cast<std::size_t>(static_cast<const char*>(address) - begin_) < size_;
  }
  // Gives the whole pages within [from, to) back to the system.
  void release(const void* from, const void* to) const;

 private:
  char* begin_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace doppio
